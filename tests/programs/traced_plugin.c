/* Built several times with different values of WORK, to be loaded at one address in turn. */
void plugin_start(void);

static void WORK(void)
{
}

void plugin_start(void)
{
	WORK();
}
