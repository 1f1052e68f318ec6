#!/bin/bash
# Both of Node's resolvers work: getaddrinfo, and c-ares.
. regress/harness/system.sh

# shellcheck source=regress/harness/resolver.sh
. "$HARNESS/resolver.sh"
try_resolver node -e '
const [, host, port, text] = process.argv;
const socket = require("net").connect(port, host, () => socket.end(text));
socket.on("error", e => process.exit(e.syscall == "getaddrinfo" ? 2 : 1));
socket.resume();'
expect "$ALLOWED4 $ALLOWED6 100 EREFUSED" "$(job node -e '
const dns = require("dns").promises;
Promise.all([
	dns.resolve4("allowed.test"),
	dns.resolve6("allowed.test"),
	dns.resolve4("big.wild.test").then(all => all.length),
	dns.resolve4("other.test").catch(e => e.code),
]).then(all => console.log(all.join(" ")));')"
