// Commands describe their flags as plain data. Only command.cpp includes CLI11, which is slow to compile.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "program/arguments.hpp"

namespace app {

inline constexpr int kDone = 0;
inline constexpr int kFailed = 1;
inline constexpr int kWrongUsage = 2;

struct Flag {
    const char* name;   ///< "--size", or "IN" for a positional argument.
    const char* value;  ///< How the help shows its value; null for a switch.
    const char* help;
    bool repeatable = false;
};

struct Command {
    const char* name;
    const char* summary;
    std::vector<const char*> examples;
    std::vector<Flag> flags;  ///< Besides --backend and --json.
    std::function<int(const Arguments&)> run;
};

/// A whole main(): parses the command line, runs `program` or one of its subcommands, and reports any error.
int runProgram(int argc, char** argv, const Command& program, const std::vector<Command>& subcommands = {});

}  // namespace app
