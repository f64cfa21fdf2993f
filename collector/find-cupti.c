#include "collector/find-cupti.h"

#include <glob.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SONAME_STEM "libcupti.so."
#define OLDEST_MAJOR 12
#define NEWEST_MAJOR 13
#define N_ITEMS(array) (sizeof (array) / sizeof *(array))

typedef struct {
  int major;
  WplCuptiChoice *choice;
} Search;

/* Folders, as glob patterns, below the root of each kind of installation. */
static const char *const python_folders[] = {
    "lib/python3*/*-packages/nvidia/cu[0-9]*/lib",
    "lib/python3*/*-packages/nvidia/cuda_cupti/lib",
    "lib",
};
static const char *const toolkit_folders[] = {"extras/CUPTI/lib64", "lib64", "targets/*/lib"};
static const char *const usual_toolkits[] = {"/usr/local/cuda", "/opt/cuda"};
static const char *const other_toolkits[] = {
    "usr/local/cuda-*/extras/CUPTI/lib64",
    "usr/local/cuda-*/lib64",
};
static const char *const system_folders[] = {"usr/lib/*-linux-gnu", "usr/lib64", "usr/lib",
                                             "usr/local/lib"};

static int
major_of_path (const char *path)
{
  const char *slash = strrchr (path, '/');
  const char *name = slash ? slash + 1 : path;

  if (strncmp (name, SONAME_STEM, strlen (SONAME_STEM)) != 0)
    return 0;
  long major = strtol (name + strlen (SONAME_STEM), NULL, 10);
  /* The files behind the soname are numbered by year, as in libcupti.so.2025.3.1. */
  return major > 0 && major < 100 ? (int) major : 0;
}

static bool
choose (WplCuptiChoice *choice, const char *path, WplCuptiOrigin origin)
{
  if (snprintf (choice->path, sizeof choice->path, "%s", path) >= (int) sizeof choice->path)
    return false;
  choice->origin = origin;
  choice->major = major_of_path (path);
  return true;
}

/* `root` is literal text, so its glob characters are escaped; `folder` is a pattern. */
static bool
try_folder (const Search *search, const char *root, size_t root_length, const char *folder,
            WplCuptiOrigin origin)
{
  char pattern[2 * PATH_MAX + 128];
  size_t length = 0;
  glob_t matches;

  if (root_length >= PATH_MAX)
    return false;
  for (size_t i = 0; i < root_length; i++) {
    if (strchr ("*?[\\", root[i]))
      pattern[length++] = '\\';
    pattern[length++] = root[i];
  }
  snprintf (pattern + length, sizeof pattern - length, "%s%s/" SONAME_STEM "%d", *folder ? "/" : "",
            folder, search->major);
  if (glob (pattern, 0, NULL, &matches) != 0)
    return false;

  bool found = false;
  for (size_t i = matches.gl_pathc; i > 0 && !found; i--)
    found = access (matches.gl_pathv[i - 1], R_OK) == 0 &&
            choose (search->choice, matches.gl_pathv[i - 1], origin);
  globfree (&matches);
  return found;
}

static bool
try_folders (const Search *search, const char *root, size_t root_length, const char *const *folders,
             size_t n_folders, WplCuptiOrigin origin)
{
  for (size_t i = 0; i < n_folders; i++)
    if (try_folder (search, root, root_length, folders[i], origin))
      return true;
  return false;
}

static bool
try_python_root (const Search *search, const char *root, size_t length)
{
  return try_folders (search, root, length, python_folders, N_ITEMS (python_folders),
                      WPL_CUPTI_FROM_PYTHON);
}

static bool
try_toolkit_root (const Search *search, const char *root, size_t length)
{
  return try_folders (search, root, length, toolkit_folders, N_ITEMS (toolkit_folders),
                      WPL_CUPTI_FROM_TOOLKIT);
}

static bool
try_variable (const Search *search, const char *name,
              bool (*try_root) (const Search *, const char *, size_t))
{
  const char *root = getenv (name);
  return root && *root && try_root (search, root, strlen (root));
}

static bool
try_list (const Search *search, const char *name,
          bool (*try_entry) (const Search *, const char *, size_t))
{
  for (const char *entry = getenv (name); entry && *entry;) {
    size_t length = strcspn (entry, ":");
    if (length > 0 && try_entry (search, entry, length))
      return true;
    entry += length + (entry[length] == ':');
  }
  return false;
}

static bool
try_python (const Search *search, const char *program)
{
  const char *bin = program ? strstr (program, "/bin/") : NULL;

  for (const char *later = bin; later; later = strstr (later + 1, "/bin/"))
    bin = later;
  return (bin && bin > program && try_python_root (search, program, bin - program)) ||
         try_variable (search, "VIRTUAL_ENV", try_python_root) ||
         try_variable (search, "CONDA_PREFIX", try_python_root);
}

static bool
try_nvcc_folder (const Search *search, const char *folder, size_t length)
{
  char nvcc[PATH_MAX];
  char resolved[PATH_MAX];

  if (snprintf (nvcc, sizeof nvcc, "%.*s/nvcc", (int) length, folder) >= (int) sizeof nvcc ||
      !realpath (nvcc, resolved))
    return false;
  const char *suffix = strstr (resolved, "/bin/nvcc");
  return suffix && try_toolkit_root (search, resolved, suffix - resolved);
}

static bool
try_toolkits (const Search *search)
{
  if (try_variable (search, "CUDA_HOME", try_toolkit_root) ||
      try_variable (search, "CUDA_PATH", try_toolkit_root) ||
      try_list (search, "PATH", try_nvcc_folder))
    return true;
  for (size_t i = 0; i < N_ITEMS (usual_toolkits); i++)
    if (try_toolkit_root (search, usual_toolkits[i], strlen (usual_toolkits[i])))
      return true;
  return try_folders (search, "", 0, other_toolkits, N_ITEMS (other_toolkits),
                      WPL_CUPTI_FROM_TOOLKIT);
}

static bool
try_library_folder (const Search *search, const char *folder, size_t length)
{
  return try_folder (search, folder, length, "", WPL_CUPTI_FROM_SYSTEM);
}

static bool
try_major (const char *program, int major, WplCuptiChoice *choice)
{
  const Search search = {major, choice};

  return try_python (&search, program) || try_toolkits (&search) ||
         try_list (&search, "LD_LIBRARY_PATH", try_library_folder) ||
         try_folders (&search, "", 0, system_folders, N_ITEMS (system_folders),
                      WPL_CUPTI_FROM_SYSTEM);
}

/* Some wheels rename their copy, as in libcupti-ae79a72e.so.12. */
static bool
is_cupti (const char *name)
{
  if (strncmp (name, "libcupti", strlen ("libcupti")) != 0)
    return false;
  name += strlen ("libcupti");
  return strncmp (name + strspn (name, "-0123456789abcdef"), ".so", strlen (".so")) == 0;
}

static int
choose_if_cupti (struct dl_phdr_info *object, size_t size, void *choice)
{
  const char *slash = strrchr (object->dlpi_name, '/');

  return slash && is_cupti (slash + 1) &&
         choose (choice, object->dlpi_name, WPL_CUPTI_FROM_PROCESS);
}

bool
wpl_find_cupti (const char *program, int driver_major, WplCuptiChoice *choice)
{
  const char *override = getenv (WPL_ENV_CUPTI);
  int newest_allowed = driver_major > 0 ? driver_major : NEWEST_MAJOR;
  bool found = override && *override ? choose (choice, override, WPL_CUPTI_FROM_OVERRIDE)
                                     : dl_iterate_phdr (choose_if_cupti, choice) != 0;

  for (int major = newest_allowed; !found && major >= OLDEST_MAJOR; major--)
    found = try_major (program, major, choice);
  for (int major = newest_allowed + 1; !found && major <= NEWEST_MAJOR; major++)
    found = try_major (program, major, choice);
  choice->too_new = found && driver_major > 0 && choice->major > driver_major;
  return found;
}

int
wpl_driver_cuda_major (const char *driver_version)
{
  long branch = driver_version ? strtol (driver_version, NULL, 10) : 0;

  if (branch >= 580)
    return 13;
  if (branch >= 525)
    return 12;
  return branch > 0 ? 11 : 0;
}
