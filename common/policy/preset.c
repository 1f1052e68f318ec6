/*
 * The table of presets. One for downloading leaves out the hosts for
 * publishing.
 */
#include <stdio.h>
#include <string.h>

#include "common/policy/preset.h"

/* clang-format off */
const struct preset presets[] = {
	{ "apt", "the package sources that apt is set to use", NULL, NULL },
	{ "cargo", "crates and Rust toolchains",
	    "index.crates.io static.crates.io static.rust-lang.org", "" },
	{ "cargo-publish", "publishing crates",
	    "@cargo", "crates.io" },
	{ "docker-hub", "images from Docker Hub",
	    "auth.docker.io production.cloudflare.docker.com "
	    "production.cloudfront.docker.com "
	    "docker-images-prod.6aa30f8b08e16409b46e0173d6de2f56"
	    ".r2.cloudflarestorage.com",
	    "registry-1.docker.io" },
	{ "ghcr", "images from GitHub's container registry",
	    "pkg-containers.githubusercontent.com", "ghcr.io" },
	{ "github", "checkouts, archives and release files on GitHub",
	    "codeload.github.com objects.githubusercontent.com "
	    "raw.githubusercontent.com release-assets.githubusercontent.com",
	    "api.github.com github.com" },
	{ "github-publish", "uploading release files to GitHub",
	    "@github", "uploads.github.com" },
	{ "go", "Go modules and their checksums",
	    "proxy.golang.org sum.golang.org", "storage.googleapis.com" },
	{ "gradle", "Gradle, its plugins and Maven Central",
	    "@maven downloads.gradle.org plugins-artifacts.gradle.org "
	    "services.gradle.org",
	    "plugins.gradle.org" },
	{ "maven", "Maven Central",
	    "repo.maven.apache.org repo1.maven.org", "" },
	{ "maven-publish", "publishing to Maven Central",
	    "@maven",
	    "central.sonatype.com ossrh-staging-api.central.sonatype.com" },
	{ "npm", "the registries that npm is set to use", NULL, NULL },
	{ "nuget", "NuGet packages",
	    "api.nuget.org", "" },
	{ "pypi", "Python packages",
	    "files.pythonhosted.org pypi.org", "" },
	{ "pypi-publish", "publishing to PyPI",
	    "@pypi", "upload.pypi.org" },
	{ "rubygems", "Ruby gems",
	    "index.rubygems.org", "rubygems.org" },
	{ "scorecard", "OpenSSF Scorecard",
	    "@github @sigstore api.deps.dev api.osv.dev "
	    "oss-fuzz-build-logs.storage.googleapis.com www.bestpractices.dev",
	    "api.scorecard.dev api.securityscorecards.dev" },
	{ "setup-dotnet", "actions/setup-dotnet",
	    "aka.ms builds.dotnet.microsoft.com", "" },
	{ "setup-go", "actions/setup-go",
	    "@github dl.google.com go.dev", "" },
	{ "setup-java", "actions/setup-java, for Temurin",
	    "@github api.adoptium.net", "" },
	{ "setup-node", "actions/setup-node",
	    "@github nodejs.org", "" },
	{ "setup-python", "actions/setup-python",
	    "@github", "" },
	{ "setup-ruby", "ruby/setup-ruby",
	    "@github", "" },
	{ "setup-uv", "astral-sh/setup-uv",
	    "@github releases.astral.sh", "" },
	{ "sigstore", "signing and verifying with Sigstore",
	    "fulcio.sigstore.dev tuf-repo-cdn.sigstore.dev",
	    "rekor.sigstore.dev" },
	{ "uv", "uv and Python packages",
	    "@pypi releases.astral.sh", "" },
	{ "yarn", "Yarn, its registry and npm's",
	    "@npm repo.yarnpkg.com", "registry.yarnpkg.com" },
	{ 0 },
};
/* clang-format on */

const unsigned npresets = sizeof(presets) / sizeof(presets[0]) - 1;

const struct preset *
preset_find(const char *name)
{
	for (const struct preset *p = presets; p->name != NULL; p++) {
		if (strcasecmp(name, p->name) == 0)
			return p;
	}
	return NULL;
}

bool
preset_next(const char **text, char word[ENTRY_MAX])
{
	int len = strcspn(*text, " ");

	snprintf(word, ENTRY_MAX, "%.*s", len, *text);
	*text += len + ((*text)[len] == ' ');
	return len > 0;
}
