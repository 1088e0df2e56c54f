#include "sched/grammar/parse.hpp"
