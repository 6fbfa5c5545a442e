/* A search's --text and --where as Sigma rules, so that they mean just what they would in a rule. */
#ifndef APP_SEARCH_QUERY_H
#define APP_SEARCH_QUERY_H

#include "app/shell/rule_options.h"

/* The rules see all recorded events, and the autostart entries among `kinds`. It says what is wrong, if anything is.
 * `loaded->fields` is made by the caller. Release `loaded` whatever the result. */
enum exit_code query_compile(const struct arguments *arguments, uint64_t kinds, struct loaded_rules *loaded);

#endif
