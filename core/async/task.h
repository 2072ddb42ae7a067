// A coroutine that starts at once. Awaiting it gives its result; destroying it cancels it.
//
// GCC 12 destroys some temporaries in a co_await expression twice. Give a braced struct, an initialiser
// list or a lambda that captures by value a name before passing it to something that is awaited.
#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <utility>

namespace rdmascope {

template <class T>
struct TaskValue {
    std::optional<T> value;
    void return_value(T result) { value.emplace(std::move(result)); }
    T take() { return std::move(*value); }
};

template <>
struct TaskValue<void> {
    void return_void() {}
    void take() {}
};

template <class T = void>
class [[nodiscard]] Task {
public:
    struct promise_type;
    using Handle = std::coroutine_handle<promise_type>;

    struct HandOver : std::suspend_always {
        std::coroutine_handle<> await_suspend(Handle done) const noexcept { return done.promise().waiter; }
    };

    struct promise_type : TaskValue<T> {
        std::coroutine_handle<> waiter = std::noop_coroutine();
        std::exception_ptr error;

        Task get_return_object() { return Task(Handle::from_promise(*this)); }
        std::suspend_never initial_suspend() noexcept { return {}; }
        HandOver final_suspend() noexcept { return {}; }
        void unhandled_exception() { error = std::current_exception(); }
    };

    Task(Task&& other) noexcept : m_handle(std::exchange(other.m_handle, {})) {}
    Task& operator=(Task&& other) noexcept {
        std::swap(m_handle, other.m_handle);
        return *this;
    }
    ~Task() {
        if (m_handle) m_handle.destroy();
    }

    bool done() const { return m_handle.done(); }

    // The result of a task that is done, or what it threw.
    T take() const { return Awaiter{m_handle}.await_resume(); }

    auto operator co_await() const noexcept { return Awaiter{m_handle}; }

private:
    struct Awaiter {
        Handle handle;

        bool await_ready() const { return handle.done(); }
        void await_suspend(std::coroutine_handle<> waiter) const { handle.promise().waiter = waiter; }
        T await_resume() const {
            if (handle.promise().error) std::rethrow_exception(handle.promise().error);
            return handle.promise().take();
        }
    };

    explicit Task(Handle handle) : m_handle(handle) {}

    Handle m_handle;
};

} // namespace rdmascope
