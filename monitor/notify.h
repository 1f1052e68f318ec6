/*
 * systemd's notification protocol, as in sd_notify(3). A notification is one
 * datagram, and sending it here keeps libsystemd, with all the libraries that
 * it links, out of the monitor.
 */
#ifndef MONITOR_NOTIFY_H
#define MONITOR_NOTIFY_H

/*
 * Sends READY=1 if NOTIFY_SOCKET is set. If WATCHDOG_USEC is set too, the event
 * loop sends WATCHDOG=1 three times in each such period.
 */
void notify_ready(void);

#endif
