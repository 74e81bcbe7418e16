#include "base/feed.h"

#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* At first the program's pipe holds one piece, so it can be written to just when that piece has
 * been read. A program that has read much gets the rest in bulk. */
enum { PIECE = PIPE_BUF, MUCH = 64 << 10, BULK = 1 << 20 };

struct Feed {
    mode_t kind;
    off_t start; /* of a file, which programs get as it is */

    int record; /* what has been taken from a pipe or socket */
    off_t recorded;
    bool has_spoken, has_ended, has_failed;

    int pipe[2];  /* to the present program */
    off_t sent;   /* of the record */
    size_t lent;  /* bytes that it has been sent, and that are still in our input */
    bool starved; /* it has read all that there is for now */
};

Feed *feed_open(Arena *arena, const char *folder)
{
    struct stat status;

    /* If we were started without one, its number has gone to a file of our own. */
    if (fcntl(STDIN_FILENO, F_GETFD) != 0 || fstat(STDIN_FILENO, &status) != 0 ||
        !(S_ISREG(status.st_mode) || S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode)))
        return NULL;
    Feed *self = arena_one(arena, Feed);
    *self = (Feed){.kind = status.st_mode,
                   .start = lseek(STDIN_FILENO, 0, SEEK_CUR),
                   .record = open(path_join(arena, folder, "input"),
                                  O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600),
                   .pipe = {-1, -1}};
    return self;
}

void feed_close(Feed *self)
{
    if (self)
        stream_close(&self->record);
}

int feed_begin(Feed *self)
{
    if (S_ISREG(self->kind))
        return fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    self->sent = 0;
    self->lent = 0;
    self->starved = false;
    if (pipe2(self->pipe, O_CLOEXEC) != 0 || fcntl(self->pipe[1], F_SETPIPE_SZ, PIECE) < 0)
        return -1;
    return fcntl(self->pipe[0], F_DUPFD_CLOEXEC, 3);
}

struct pollfd feed_awaited(const Feed *self)
{
    if (self->starved)
        return (struct pollfd){.fd = STDIN_FILENO, .events = POLLIN};
    return (struct pollfd){.fd = self->pipe[1], .events = POLLOUT};
}

/* Passes on a piece of the input without taking it. */
static ssize_t lend(const Feed *self)
{
    char piece[PIECE];

    if (S_ISFIFO(self->kind))
        return tee(STDIN_FILENO, self->pipe[1], PIECE, SPLICE_F_NONBLOCK);
    ssize_t size = recv(STDIN_FILENO, piece, PIECE, MSG_PEEK | MSG_DONTWAIT);
    return size > 0 ? write(self->pipe[1], piece, (size_t)size) : size;
}

/* Moves up to `most` bytes from the input, which must be ready, to the record. */
static ssize_t take(Feed *self, size_t most)
{
    static char data[BULK];
    ssize_t size = read(STDIN_FILENO, data, most);

    if (size > 0) {
        self->has_failed |= !stream_write(self->record, (Bytes){data, (size_t)size});
        self->recorded += size;
    }
    return size;
}

static void replay(Feed *self)
{
    loff_t from = self->sent;

    if (self->sent >= MUCH)
        (void)fcntl(self->pipe[1], F_SETPIPE_SZ, BULK);
    ssize_t size = splice(self->record, &from, self->pipe[1], NULL, BULK, SPLICE_F_NONBLOCK);
    self->has_failed |= size == 0 || (size < 0 && errno != EAGAIN);
    self->sent = from;
}

static void fetch(Feed *self, bool is_ready)
{
    bool in_bulk = self->recorded >= MUCH;
    int unread = 0;

    /* The program may have made its pipe larger. */
    if (!in_bulk && ioctl(self->pipe[0], FIONREAD, &unread) == 0 && unread > 0) {
        (void)fcntl(self->pipe[1], F_SETPIPE_SZ, PIECE);
        return;
    }
    if (self->lent) {
        self->has_failed |= take(self, self->lent) < 0;
        self->sent = self->recorded;
        self->lent = 0;
        return;
    }
    self->starved = in_bulk && !is_ready;
    if (self->starved)
        return;
    ssize_t size = in_bulk ? take(self, BULK) : lend(self);
    self->starved = size < 0 && (errno == EAGAIN || errno == EINTR);
    self->has_ended = size <= 0 && !self->starved;
    self->has_spoken |= size > 0;
    self->lent = size > 0 && !in_bulk ? (size_t)size : 0;
}

void feed_advance(Feed *self)
{
    bool is_ready = self->starved;

    self->starved = false;
    if (self->has_failed || (self->has_ended && self->sent == self->recorded))
        stream_close(&self->pipe[1]);
    else if (self->sent < self->recorded)
        replay(self);
    else
        fetch(self, is_ready);
}

void feed_end(Feed *self)
{
    if (S_ISREG(self->kind))
        (void)lseek(STDIN_FILENO, self->start, SEEK_SET);
    stream_close(&self->pipe[0]);
    stream_close(&self->pipe[1]);
}

void feed_disown(Feed *self)
{
    stream_close(&self->pipe[1]);
}

bool feed_give_up(Feed *self)
{
    if (!self->starved || self->has_spoken)
        return false;
    self->starved = false;
    self->has_ended = true;
    return true;
}

bool feed_failed(const Feed *self)
{
    return self->has_failed;
}
