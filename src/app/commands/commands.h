/* The program's commands, each in a file of its name. */
#ifndef RASTRUM_APP_COMMANDS_COMMANDS_H
#define RASTRUM_APP_COMMANDS_COMMANDS_H

#include "app/cli/options.h"

/* Both functions report their own failure. */
typedef struct command {
    const char *name;
    const char *arguments, *summary;          /* for --help */
    bool takes_files;                         /* then it needs at least one */
    unsigned groups;                          /* of flags */
    bool (*check_usage)(const options *opts); /* optional; it loads nothing */
    bool (*run)(const options *opts);
} command;

extern const command render_command, view_command, profile_command, batch_command, info_command,
    devices_command;

#endif
