/* What the kernel's firewall can do. Each returns an errno, or 0 for yes. */
#ifndef CLI_NETFILTER_H
#define CLI_NETFILTER_H

int netfilter_has_tables(void);
int netfilter_has_owned_tables(void);
int netfilter_has_queue(void);

#endif
