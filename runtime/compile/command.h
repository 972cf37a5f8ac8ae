/* Running a program without a shell. */
#ifndef PSODA_RUNTIME_COMPILE_COMMAND_H
#define PSODA_RUNTIME_COMPILE_COMMAND_H

#include "runtime/compile/files.h"

enum { PSODA_MAX_WORDS = 128 };

/* Starts as all zero. */
typedef struct {
    char *words[PSODA_MAX_WORDS + 1];
    int count;
    bool overflowed;
    size_t used;
    char letters[8 * PATH_MAX];
} psoda_command;

void psoda_add_word(psoda_command *command, const char *word);

/* Splits text, which may be NULL, at white space. */
void psoda_add_words(psoda_command *command, const char *text);

/* Looks name up as a shell would. */
bool psoda_find_program(const char *name, psoda_path *path);

/* Runs the command in the C locale, with its output going to the file log. Returns 0, and in
 * *wait_status what waitpid gave, or an errno value if the program did not start. */
int psoda_run_command(const psoda_command *command, const char *log, int *wait_status);

#endif
