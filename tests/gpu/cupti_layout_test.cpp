// The Python package declares what it reads of CUPTI for itself. Here that meets the real headers.
#if __has_include(<cupti.h>)
#include <cupti.h>
#include <gtest/gtest.h>

#include <cstddef>

#include "python/binding/cupti_records.hpp"

namespace gpubench::python::cupti {
namespace {

template <class... Records>
bool have_times_in_place() {
  return ((offsetof(Records, start) == offsetof(Work, start) &&
           offsetof(Records, end) == offsetof(Work, end)) &&
          ...);
}

TEST(CuptiRecords, AreLaidOutAsTheHeadersHaveThem) {
  EXPECT_TRUE((have_times_in_place<CUpti_ActivityKernel4, CUpti_ActivityKernel9,
                                   CUpti_ActivityMemcpy5, CUpti_ActivityMemset4>()));
#if CUPTI_API_VERSION >= 130000
  EXPECT_TRUE((have_times_in_place<CUpti_ActivityKernel10, CUpti_ActivityMemcpy6>()));
#endif
  EXPECT_EQ(offsetof(CUpti_ActivityMemcpy5, copyKind), offsetof(Work, copy_kind));
  EXPECT_EQ(offsetof(CUpti_ActivityMemcpy5, flags), offsetof(Work, copy_flags));
  EXPECT_EQ(offsetof(CUpti_ActivityMemcpy5, bytes), offsetof(Work, bytes));
  EXPECT_EQ(offsetof(CUpti_ActivityMemset4, bytes), offsetof(Work, bytes));
  EXPECT_EQ(offsetof(CUpti_ActivitySynchronization, type), offsetof(Wait, wait_kind));
}

TEST(CuptiRecords, HaveTheHeadersNumbers) {
  const auto expect_same = [](auto ours, auto theirs) {
    EXPECT_EQ(static_cast<int>(ours), static_cast<int>(theirs));
  };
  expect_same(Kind::copy, CUPTI_ACTIVITY_KIND_MEMCPY);
  expect_same(Kind::fill, CUPTI_ACTIVITY_KIND_MEMSET);
  expect_same(Kind::kernel, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
  expect_same(Kind::wait, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION);
  expect_same(WaitKind::between_streams, CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT);
  expect_same(CopyKind::download_from_texture, CUPTI_ACTIVITY_MEMCPY_KIND_ATOH);
  expect_same(CopyKind::within_host, CUPTI_ACTIVITY_MEMCPY_KIND_HTOH);
  expect_same(has_other_subscriber, CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED);
  expect_same(asynchronous_copy, CUPTI_ACTIVITY_FLAG_MEMCPY_ASYNC);
  expect_same(flush_forced, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
}

}  // namespace
}  // namespace gpubench::python::cupti
#endif
