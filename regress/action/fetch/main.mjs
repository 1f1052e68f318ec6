// The runner requires a main stage, but pre.mjs has done all the work.
