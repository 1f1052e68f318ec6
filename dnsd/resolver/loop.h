/*
 * Our event loop, as libunbound's plug-in interface wants it. libunbound
 * quietly cuts stray records out of a reply, and this is the one place from
 * which we can see the reply as it came.
 */
#ifndef DNSD_RESOLVER_LOOP_H
#define DNSD_RESOLVER_LOOP_H

struct ub_event_base;

/* `before_read` gets each socket that libunbound is about to read. */
struct ub_event_base *loop_for_unbound(void (*before_read)(int fd));

#endif
