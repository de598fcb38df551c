/* Runs each job in a fork of R, and tells where in the package's code a signal ended it. R calls these with .C(). */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#if __has_include(<execinfo.h>)
#include <execinfo.h>
#else
#define backtrace(frames, count) 0
#endif

enum { MOST_FRAMES = 64, HANDLER_FRAMES = 2, TIMED_OUT = -1 };

static int stack_file;
static char library[4096];

/* It allocates nothing, since the heap may be what is damaged. */
static void write_stack(int number)
{
    void *frames[MOST_FRAMES];
    char line[sizeof library + 32];
    int count = backtrace(frames, MOST_FRAMES);
    for (int i = HANDLER_FRAMES; i < count; i++) {
        Dl_info object;
        if (!dladdr(frames[i], &object) || strncmp(object.dli_fname, library, strlen(library)) != 0) continue;
        /* A caller's address is the one after its call. */
        size_t offset = (size_t) ((char *) frames[i] - (char *) object.dli_fbase) - (i > HANDLER_FRAMES);
        snprintf(line, sizeof line, "%zx\t%s\n", offset, object.dli_fname);
        if (write(stack_file, line, strlen(line)) < 0) break;
    }
    raise(number);
}

static void lower_limit(int resource, double bytes)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur <= bytes) return;
    limit.rlim_cur = (rlim_t) bytes;
    setrlimit(resource, &limit);
}

/* The paths are those of the log, of the file for the stack, and of the package's library. */
void start_job(char **paths, double *bytes, int *pid)
{
    void *frame;
    (void) frame;
    (void) backtrace(&frame, 1); /* The first call loads a library. */
    fflush(NULL);
    if ((*pid = fork()) != 0) return;

    int log = open(paths[0], O_WRONLY | O_CREAT | O_APPEND, 0600);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    stack_file = open(paths[1], O_WRONLY | O_CREAT, 0600);
    snprintf(library, sizeof library, "%s", paths[2]);
    lower_limit(RLIMIT_DATA, *bytes);
    lower_limit(RLIMIT_FSIZE, *bytes);

    const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
    struct sigaction action = {.sa_handler = write_stack, .sa_flags = SA_ONSTACK | SA_RESETHAND | SA_NODEFER};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) sigaction(fatal[i], &action, NULL);
}

/* R's own way out would remove the temporary folder that all the forks share. */
void end_job(void)
{
    fflush(NULL);
    _exit(0);
}

/* Gives the signal that ended the job, 0 if none did, or TIMED_OUT. */
void await_job(int *pid, double *seconds, int *ending)
{
    const struct timespec pause = {0, 5000000};
    int status = 0;
    for (double waited = 0; waitpid(*pid, &status, WNOHANG) == 0; waited += pause.tv_nsec / 1e9) {
        if (waited > *seconds) {
            kill(*pid, SIGKILL);
            waitpid(*pid, &status, 0);
            *ending = TIMED_OUT;
            return;
        }
        nanosleep(&pause, NULL);
    }
    *ending = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}
