/* The rules that keep TCP between loopback addresses out of conntrack. */
#ifndef FWD_LOOPBACK_H
#define FWD_LOOPBACK_H

/* Adds the sets and the regular chains. */
void loopback_chains(void);
/* Each adds the first rules of the current base chain. */
void loopback_raw_output(void);
void loopback_output(void);
void loopback_input(void);

#endif
