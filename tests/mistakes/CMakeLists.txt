cmake_minimum_required(VERSION 3.22)
project(mistakes LANGUAGES CXX)

find_package(gpubench REQUIRED)
gpubench_add_executable(mistakes mistakes.cu)
