/*
 * Asks the kernel which parts of netfilter it has. The requests need
 * CAP_NET_ADMIN, and change no table. Each netfilter_has function returns 0 if
 * the kernel has the feature, and otherwise an errno.
 */
#ifndef COMMON_NETFILTER_H
#define COMMON_NETFILTER_H

int netfilter_has_tables(void);
/* Tables with both the owner and the persist flag, as from Linux 6.9. */
int netfilter_has_owned_tables(void);
/* NFQUEUE, through either the xtables target or the native expression. */
int netfilter_has_queue(void);
/*
 * The xtables NFQUEUE target. The question also loads the target's module,
 * which a rule in an inet table would fail to do.
 */
int netfilter_has_queue_target(void);

/* Returns an expression that our rules need and the kernel lacks, or NULL. */
const char *netfilter_missing_expression(void);

#endif
