// The constants of the step. Package backend explains them, and a test holds the two lists equal.
#pragma once

constexpr float kTiny = 1e-30f;
constexpr float kRestartRatio = 1e4f;
constexpr float kRidgeShare = 0.25f;
constexpr float kFoldBelow = 0.0009765625f;
constexpr int kMaxRun = 3;
constexpr int kSpentRun = 4;
constexpr float kGrossSquare = 16.0f;
constexpr float kGaugeRate = 0.005f;
constexpr float kImpulseShare = 0.25f;
constexpr float kErrorFloor = 1e-6f;
constexpr float kJumpFloor = 0.5f;
constexpr float kGapReach = 4.0f;
constexpr float kControlCap = 0.5f;

constexpr int kCauchy = 0;
constexpr int kLMS = 2;
constexpr int kCorrentropy = 3;
constexpr int kControlRegress = 4;
