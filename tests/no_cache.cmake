# CTest reads this, and every test inherits it. A folder that can't exist keeps tests out of the user's cache of builds,
# and keeps a hit from hiding a fault. Tests of the cache name a folder of their own.
set(ENV{INTEROP_CACHE} /dev/null)
