#pragma once

#include "base/dates.hpp"
