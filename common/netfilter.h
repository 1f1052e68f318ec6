/* What the kernel's firewall can do. Each returns an errno, or 0 for yes. */
#ifndef COMMON_NETFILTER_H
#define COMMON_NETFILTER_H

int netfilter_has_tables(void);
int netfilter_has_owned_tables(void);
/* By the xtables target, or else by the native expression. */
int netfilter_has_queue(void);
/* Asking loads its module, which a rule in an inet table cannot. */
int netfilter_has_queue_target(void);

/* One that our rules need and the kernel lacks, or NULL. */
const char *netfilter_missing_expression(void);

#endif
