#include "sched/plan/plan.hpp"
