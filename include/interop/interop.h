/** @file
 *  The whole core API. It includes no vendor header. */
#ifndef INTEROP_INTEROP_H
#define INTEROP_INTEROP_H

#include <interop/buffer.h>
#include <interop/command.h>
#include <interop/context.h>
#include <interop/device.h>
#include <interop/error.h>
#include <interop/event.h>
#include <interop/graph.h>
#include <interop/kernel.h>
#include <interop/platform.h>
#include <interop/program.h>
#include <interop/queue.h>
#include <interop/types.h>
#include <interop/version.h>

#endif
