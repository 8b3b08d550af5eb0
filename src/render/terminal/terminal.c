#include "render/terminal/terminal.h"

#include "base/clock.h"
#include "render/terminal/screen.h"

enum { REFRESH_MS = 1000, ESCAPE_DELAY_MS = 50 };

struct terminal {
	FILE *keyboard; /* standard input may have held the profile */
	SCREEN *screen;
};

static struct error *terminal_init(struct terminal *terminal, bool colour)
{
	terminal->keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	if (!terminal->keyboard)
		return error_errno("opening the terminal");
	terminal->screen = newterm(NULL, stdout, terminal->keyboard);
	if (!terminal->screen)
		return error_new("the terminal type '%s' is not known; set TERM",
				 str_from(getenv("TERM")).ptr);
	raw();
	noecho();
	keypad(stdscr, true);
	curs_set(0);
	set_escdelay(ESCAPE_DELAY_MS);
	if (colour)
		screen_set_colours();
	return NULL;
}

static void terminal_deinit(struct terminal *terminal)
{
	if (terminal->screen) {
		endwin();
		delscreen(terminal->screen);
	}
	if (terminal->keyboard && terminal->keyboard != stdin)
		fclose(terminal->keyboard);
}

static struct error *interact(struct session *session, int keyboard)
{
	for (int64_t due = monotonic_ms() + REFRESH_MS; !session->has_quit;) {
		screen_draw(session);
		bool is_live = session->live_profile && !session->is_paused;
		int64_t wait = due - monotonic_ms();
		timeout(!is_live ? -1 : wait > 0 ? (int)wait : 0);
		int key = getch();
		if (key == KEY_RESIZE) {
			screen_measure(session);
			pane_list_items(session);
		} else if (key != ERR) {
			session_press(session, key);
		} else if (!isatty(keyboard)) {
			return error_new("the terminal has gone");
		}
		if (session->needs_views)
			TRY(session_make_views(session));
		if (is_live && !session->is_paused && !session->has_quit && monotonic_ms() >= due) {
			TRY(session_refresh(session));
			due = monotonic_ms() + REFRESH_MS;
		}
	}
	return NULL;
}

struct error *terminal_browse(const struct terminal_options *options)
{
	SCOPED(session_deinit) struct session session;
	session_init(&session, options);
	TRY(options->profile ? session_make_views(&session) : session_refresh(&session));
	if (options->profile && session.view->notes.len)
		session_say(&session, "%s", session.view->notes.data[0]);
	else if (session.profile->warnings.len)
		session_say(&session, "Warning: %s",
			    profile_string(session.profile, session.profile->warnings.data[0]));
	SCOPED(terminal_deinit) struct terminal terminal = {0};
	TRY(terminal_init(&terminal, options->colour));
	screen_measure(&session);
	return interact(&session, fileno(terminal.keyboard));
}
