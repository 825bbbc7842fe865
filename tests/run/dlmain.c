// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* dlmain LIBRARY [ARGUMENT]...: twice over, loads the library, calls its main() and unloads it. */
#include <dlfcn.h>
#include <err.h>
#include <stddef.h>

int main(int argc, char **argv)
{
	int status = 0;

	for (int round = 0; round < 2; round++) {
		void *library = dlopen(argv[1], RTLD_NOW);
		int (*its_main)(int, char **) = library ? dlsym(library, "main") : NULL;

		if (!its_main)
			errx(2, "%s", dlerror());
		status |= its_main(argc - 1, argv + 1);
		dlclose(library);
	}
	return status;
}
