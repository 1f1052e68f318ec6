console.log("other: main");
