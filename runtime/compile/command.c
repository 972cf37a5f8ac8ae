#include "runtime/compile/command.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define WHITE_SPACE " \t\r\n"
#define DEFAULT_PATH "/bin:/usr/bin"

static void add_letters(psoda_command *command, const char *letters, size_t length)
{
    if (command->count == PSODA_MAX_WORDS || length >= sizeof command->letters - command->used) {
        command->overflowed = true;
        return;
    }
    command->words[command->count++] = memcpy(command->letters + command->used, letters, length);
    command->used += length + 1;
}

void psoda_add_word(psoda_command *command, const char *word)
{
    add_letters(command, word, strlen(word));
}

void psoda_add_words(psoda_command *command, const char *text)
{
    while (text && *text) {
        const size_t length = strcspn(text, WHITE_SPACE);
        if (length > 0)
            add_letters(command, text, length);
        text += length + strspn(text + length, WHITE_SPACE);
    }
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

bool psoda_find_program(const char *name, psoda_path *path)
{
    if (strchr(name, '/')) {
        (void)snprintf(path->text, sizeof path->text, "%s", name);
        return is_program(path->text);
    }
    const char *folders = psoda_environment("PATH");
    for (const char *folder = folders ? folders : DEFAULT_PATH; *folder;) {
        const int length = (int)strcspn(folder, ":");
        (void)snprintf(path->text, sizeof path->text, "%.*s/%s", length, folder, name);
        if (length > 0 && is_program(path->text))
            return true;
        folder += length + (folder[length] == ':');
    }
    return false;
}

/* The caller frees the array alone. */
static char **environment_in_c_locale(void)
{
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **variables = calloc(count + 3, sizeof *variables);
    if (!variables)
        return NULL;
    size_t kept = 0;
    variables[kept++] = "LC_ALL=C";
    /* Without one, as in some services, gcc cannot find its own parts. */
    if (!getenv("PATH"))
        variables[kept++] = "PATH=" DEFAULT_PATH;
    for (size_t i = 0; i < count; i++)
        if (strncmp(environ[i], "LC_ALL=", strlen("LC_ALL=")) != 0)
            variables[kept++] = environ[i];
    return variables;
}

static int start(const psoda_command *command, const char *log, char **variables, pid_t *child)
{
    psoda_path program;
    posix_spawn_file_actions_t actions;
    if (!psoda_find_program(command->words[0], &program))
        return ENOENT;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return ENOMEM;
    int failure = ENOMEM;
    if (posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT,
                                         S_IRUSR | S_IWUSR) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) == 0)
        failure = posix_spawn(child, program.text, &actions, NULL, command->words, variables);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

int psoda_run_command(const psoda_command *command, const char *log, int *wait_status)
{
    if (command->overflowed)
        return E2BIG;
    char **variables = environment_in_c_locale();
    pid_t child = 0;
    const int failure = variables ? start(command, log, variables, &child) : ENOMEM;
    free(variables);
    /* If the host program ignores SIGCHLD or reaps children itself, the wait lasts until the child
     * ends, but leaves no status. */
    *wait_status = 0;
    while (!failure && waitpid(child, wait_status, 0) < 0 && errno == EINTR)
        continue;
    return failure;
}
