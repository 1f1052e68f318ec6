/* tree(3). Its static functions use __unused, which libbsd leaves undefined. */
#ifndef COMMON_TREE_H
#define COMMON_TREE_H

#include <bsd/sys/tree.h>

#undef RB_GENERATE_STATIC
#define RB_GENERATE_STATIC(name, type, field, compare)   \
	RB_GENERATE_INTERNAL(name, type, field, compare, \
	    __attribute__((unused)) static)

#endif
