// Everything that a program needs. docs/guide.md shows how to write one.
#pragma once

#include <evener/procedures/atomic.hpp>
#include <evener/runtime/buffer.hpp>
#include <evener/runtime/dependencies.hpp>
#include <evener/runtime/heap.hpp>
#include <evener/runtime/output.hpp>
#include <evener/runtime/runtime.hpp>
