/** @file
 *  The whole core API for C++17: a thin layer over <interop/interop.h>, whose comments hold here too.
 *
 *  It includes no vendor header, and doesn't depend on INTEROP_EXPERIMENTAL. The files in cpp/ are its parts: don't
 *  include them yourself, as they may move. */
#ifndef INTEROP_INTEROP_HPP
#define INTEROP_INTEROP_HPP

#if !defined(__cplusplus) || __cplusplus < 201703L
#error "<interop/interop.hpp> needs C++17: compile with -std=c++17, or include <interop/interop.h>"
#else
#include <interop/cpp/hash.hpp>
#include <interop/cpp/native.hpp>
#include <interop/cpp/queue.hpp>
#endif

#endif
