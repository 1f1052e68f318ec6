/* Writes the evidence as JSON, in the format of picket-report(5). */
#ifndef AUDITD_REPORT_H
#define AUDITD_REPORT_H

#include "common/util.h"

/*
 * Replaces the file's contents with the report. On failure it returns false and
 * sets errno.
 */
bool report_write(int fd);

#endif
