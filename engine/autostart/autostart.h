/* The stage that follows autostart entries: it turns each act into one derived event, and ties a later start back to
 * the entry that launched it. */
#ifndef ENGINE_AUTOSTART_AUTOSTART_H
#define ENGINE_AUTOSTART_AUTOSTART_H

#include "core/base/table.h"
#include "core/event/source.h"
#include "engine/actor.h"
#include "engine/sink.h"

struct autostart_listener {
    /* `event` is the autostart_set or autostart_removed that tells the rules of the change. */
    void (*changed)(void *context, const struct autostart_change *change, struct event *event,
                    const struct actor *actor);
    void *context;
};

struct autostart {
    struct stage stage;
    struct autostart_listener listener;
    struct event *event;     /* borrowed, to build the derived events in */
    struct table idle_lines; /* see text_read */
    uint64_t changes, evicted, texts_cut;
};

void autostart_init(struct autostart *autostart, struct autostart_listener listener, struct event *event);
void autostart_release(struct autostart *autostart);

/* Adds the events that show acts. */
void autostart_add_wanted(struct wanted *wanted);

/* Call the first for every event before the rules meet it, and the second after, if autostart events are wanted. */
void autostart_prepare(const struct actor *actor, struct event *event);
void autostart_follow(const struct actor *actor, struct event *event);

/* Announces the host's acts that were waiting for a further record, since none is coming. */
void autostart_finish(struct host *host);

/* Takes note of an autostart_found, and adds the fields that the engine knows. False if it is only news of an act that
 * has been announced. `change->found` is set if the entry is one that sinks have not heard of. */
bool autostart_take_found(struct host *host, struct event *event, struct autostart_change *change);

/* Adds the AutostartName of the entry that launched the acting process. */
void autostart_derive_name(const struct actor *actor, struct event *event, enum field field);

void autostart_counters(const struct autostart *autostart, struct counters *counters);

#endif
