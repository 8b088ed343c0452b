/* Picks the command, and turns its outcome into the exit status. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "app/commands/commands.h"
#include "app/util/text.h"

static const command *const commands[] = {
    &render_command,  &view_command, &profile_command, &batch_command, &info_command,
    &devices_command, NULL};

static void print_help(void) {
    puts("Usage: rastrum COMMAND [FILE...] [FLAG...]\n\n"
         "Draws 3D scenes with CUDA kernels, or on the CPU. FILE is a model (.gltf, .glb,\n"
         ".obj, .ply, .stl, .off, .3mf; with Assimp .fbx, .dae and more), a point cloud\n"
         "(.las, .laz, .pcd, .pts, .xyz), Gaussian splats (.ply, .splat, .spz, .sog) or\n"
         "a scene file (.json), whose settings the flags override. Any of them may be\n"
         "gzipped (.gz).\n\n"
         "Commands:");
    for (const command *const *each = commands; *each; each++)
        printf("  %-8s%-21s%s\n", (*each)->name, (*each)->arguments, (*each)->summary);
    options_print_help(~0U);
    puts("\n'rastrum COMMAND --help' lists one command's flags. --version prints the version.\n"
         "Exit status: 0 done, 1 failed, 2 wrong usage, 3 slower than profile's --threshold.");
}

static void print_command_help(const command *chosen) {
    printf("Usage: rastrum %s", chosen->name);
    if (chosen->takes_files) printf(" %s [FLAG...]", chosen->arguments);
    printf("\n\nGives %s.\n", chosen->summary);
    options_print_help(chosen->groups);
}

static bool check_usage(const command *chosen, const options *opts) {
    if (chosen->takes_files && opts->file_count == 0)
        return fail("%s needs a file: rastrum %s %s", chosen->name, chosen->name,
                    chosen->arguments);
    if (!chosen->takes_files && opts->file_count > 0)
        return fail("%s takes no file, but was given '%s'", chosen->name, opts->files[0]);
    return !chosen->check_usage || chosen->check_usage(opts);
}

static exit_status run_command(const command *chosen, int argc, char **argv) {
    options opts;
    if (!options_parse(argc, argv, chosen->groups, &opts)) return EXIT_USAGE;
    if (opts.help) {
        print_command_help(chosen);
        return EXIT_DONE;
    }
    if (!check_usage(chosen, &opts)) return EXIT_USAGE;
    if (chosen->run_to_status) return chosen->run_to_status(&opts);
    return chosen->run(&opts) ? EXIT_DONE : EXIT_FAILED;
}

static exit_status dispatch(int argc, char **argv) {
    if (argc < 2) {
        say("no command was given; see 'rastrum --help'");
        return EXIT_USAGE;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0) {
        print_help();
        return EXIT_DONE;
    }
    if (strcmp(name, "--version") == 0) {
        printf("rastrum %s\n", rs_version());
        return EXIT_DONE;
    }
    for (const command *const *each = commands; *each; each++)
        if (strcmp(name, (*each)->name) == 0) return run_command(*each, argc - 1, argv + 1);
    say("'%s' is not a command; see 'rastrum --help'", name);
    return EXIT_USAGE;
}

int main(int argc, char **argv) {
    /* Past a limit on file size, a write should fail and be cleaned up, not kill the program. */
    (void)signal(SIGXFSZ, SIG_IGN);

    const exit_status status = dispatch(argc, argv);
    if (status == EXIT_DONE && (fflush(stdout) != 0 || ferror(stdout))) {
        say("cannot write standard output: %s", strerror(errno));
        return EXIT_FAILED;
    }
    return (int)status;
}
