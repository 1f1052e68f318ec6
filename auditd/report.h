#ifndef AUDITD_REPORT_H
#define AUDITD_REPORT_H

#include "common/util.h"

/* Makes the report the whole of this file. False, with errno, on failure. */
bool report_write(int fd);

#endif
