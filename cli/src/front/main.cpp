#include "common/dispatch.hpp"

int main(int argc, char** argv) { return sched::cli::dispatch(sched::cli::Program::front, argc, argv); }
