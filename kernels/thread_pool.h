#pragma once

#include "executor.h"

// Shares a call's tasks among the plan's threads, and returns when all are done.
void xc_pool_run(const struct xc_plan* plan, const struct xc_call* call);
