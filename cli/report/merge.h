/*
 * Merges several reports into one, as for the jobs of a matrix. Counts add up,
 * lists are united, and of two states the worse one stays, so that a healthy
 * job cannot hide another's failure.
 */
#ifndef CLI_REPORT_MERGE_H
#define CLI_REPORT_MERGE_H

#include <jansson.h>
#include <stdbool.h>

/* A merge in progress. It starts zeroed. */
struct merge {
	json_t *report; /* the result so far */
	size_t count;	/* of the reports that were added */
	void *index;	/* a tsearch(3) tree of the entries of its lists */
	bool warned;	/* of a member that was left out */
};

/*
 * Adds a report from report_parse(), and takes its reference. A single report
 * stays as it is. Two or more lose each member that has no merge rule, with a
 * warning, since only a later release knows how to combine it.
 */
void merge_add(struct merge *, json_t *report);
/* Frees the index, and returns the result, or NULL if nothing was added. */
json_t *merge_finish(struct merge *);

#endif
