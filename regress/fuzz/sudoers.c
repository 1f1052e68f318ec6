/* A sudoers file. The edit adds exclusions, and changes nothing else. */
#include "lockdown/sudoers.h"
#include "regress/fuzz/fuzz.h"

#define EXCLUSION ",!#1001"

static void
include(const char *path, bool is_folder, void *arg)
{
	assert(strlen(path) > 0);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = text_of(data, size), *kept = text;
	char *edited = sudoers_exclude(text,
	    &(struct sudoers_edit){ 1001, "runner", include, NULL });

	if (strstr(text, EXCLUSION) == NULL) {
		for (const char *c = edited; *c != '\0';) {
			if (strncmp(c, EXCLUSION, strlen(EXCLUSION)) == 0)
				c += strlen(EXCLUSION);
			else
				assert(*c++ == *kept++);
		}
		assert(*kept == '\0');
	}
	free(edited);
	free(text);
	return 0;
}
