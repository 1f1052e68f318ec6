/*
 * usage: dial HOST PORT TEXT
 *
 * Sends the text to an echo server that it finds through the C library. Exits
 * 2 if the name does not resolve.
 */
#include <sys/socket.h>

#include <err.h>
#include <netdb.h>
#include <string.h>
#include <unistd.h>

int
main(int argc, char *argv[])
{
	struct addrinfo hints = { .ai_socktype = SOCK_STREAM }, *ai;
	char byte;
	int error, fd;

	if (argc != 4)
		errx(1, "usage: dial HOST PORT TEXT");
	if ((error = getaddrinfo(argv[1], argv[2], &hints, &ai)) != 0)
		errx(2, "%s: %s", argv[1], gai_strerror(error));
	if ((fd = socket(ai->ai_family, SOCK_STREAM, 0)) == -1 ||
	    connect(fd, ai->ai_addr, ai->ai_addrlen) == -1 ||
	    write(fd, argv[3], strlen(argv[3])) == -1 ||
	    read(fd, &byte, 1) != 1)
		err(1, "%s", argv[1]);
	freeaddrinfo(ai);
	return 0;
}
