// Whether more than a URL may have been taken for one.
#ifndef CLI_CHECK_ENDING_H
#define CLI_CHECK_ENDING_H

#include "client/cli/check/list/entry.h"
#include "client/cli/check/list/layout.h"

// The entry's fault, or else a doubt about its end.
list_fault ending_fault(const list_entry *entry, const list_layout *layout);

#endif
