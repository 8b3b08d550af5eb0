// Opens and closes 2,000 sessions, and forgets to free the buffer of one in ten.
#include <iostream>
#include <string>

#define NAMED __attribute__((noipa))

struct Session {
	std::string user;
	char *buffer;
};

NAMED Session *open_session(int number)
{
	return new Session{"user " + std::to_string(number), new char[64 * 1024]};
}

NAMED void close_session(Session *session, bool timed_out)
{
	if (!timed_out)
		delete[] session->buffer;
	delete session;
}

int main()
{
	for (int number = 0; number < 2000; number++)
		close_session(open_session(number), number % 10 == 0);
	std::cout << "done\n";
}
