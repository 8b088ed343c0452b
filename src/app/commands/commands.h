/* The program's commands, each in a file of its name. */
#ifndef RASTRUM_APP_COMMANDS_COMMANDS_H
#define RASTRUM_APP_COMMANDS_COMMANDS_H

#include "app/cli/options.h"

typedef enum exit_status { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_SLOWER } exit_status;

/* The functions report their own failure. */
typedef struct command {
    const char *name;
    const char *arguments, *summary;          /* for --help */
    bool takes_files;                         /* then it needs at least one */
    unsigned groups;                          /* of flags */
    bool (*check_usage)(const options *opts); /* optional; it loads nothing */
    bool (*run)(const options *opts);
    exit_status (*run_to_status)(const options *opts); /* in its place, with more outcomes */
} command;

extern const command render_command, view_command, profile_command, batch_command, info_command,
    devices_command;

#endif
