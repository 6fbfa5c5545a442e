/* Finds the acts that a command line, a script block or PowerShell's log of a pipeline asks for. */
#ifndef ENGINE_AUTOSTART_TEXTS_H
#define ENGINE_AUTOSTART_TEXTS_H

#include "engine/autostart/table.h"
#include "engine/effects/effects.h"

#define KINDS_WITH_TEXT                                                                                                \
    (KIND_BIT(EVENT_PROCESS_CREATION) | KIND_BIT(EVENT_PS_SCRIPT) | KIND_BIT(EVENT_PS_MODULE) |                        \
     KIND_BIT(EVENT_PS_CLASSIC_SCRIPT) | KIND_BIT(EVENT_PS_CLASSIC_START))

enum {
    IDLE_LINES_LIMIT_BYTES = 64 << 10
};

/* What a text asks for. It lives as long as the event. */
struct text_reading {
    struct effect *next;
    enum witness witness;
    bool is_cut;
};

/* The event is of one of KINDS_WITH_TEXT. `idle_lines` has as its keys the lines that were lately found to change
 * nothing. It only saves time. */
struct text_reading text_read(struct event *event, struct table *idle_lines);

/* Takes effects off the reading until one is an act, and fills in `act` up to its actor. False at the end. */
bool text_next_act(struct text_reading *reading, const struct autostart_table *table, struct arena *arena,
                   struct act *act);

#endif
