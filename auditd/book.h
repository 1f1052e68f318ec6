/* Which name DNS last gave each address for. */
#ifndef AUDITD_BOOK_H
#define AUDITD_BOOK_H

#include "common/address.h"
#include "common/name.h"

void book_note(const struct address *, const struct name *);
bool book_find(const struct address *, struct name *);

#endif
