#include "http/listener.h"

#include <fmt/chrono.h>
#include <sys/resource.h>

#include <atomic>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <deque>
#include <unordered_set>

#include "base/workers.h"

namespace steelyard::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast::http;
using namespace std::chrono_literals;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Parser = beast::request_parser<beast::string_body>;
using Socket = asio::basic_stream_socket<tcp, asio::io_context::executor_type>;

constexpr Clock::duration tick = 250ms;
constexpr Clock::duration linger = 2s;
/// Keeps proxies from closing a quiet event stream.
constexpr Clock::duration heartbeat = 15s;
constexpr std::size_t max_unsent_bytes = std::size_t{64} << 20;

void add_header(std::string& head, std::string_view name, std::string_view value) {
  head.append(name).append(": ").append(value).append("\r\n");
}

class Connection;

struct Shared {
  ListenerOptions options;
  Listener::Handler handler;
  std::unique_ptr<Workers> workers;
  std::atomic<std::size_t> connections = 0;
};

/// One thread and its connections, which no other thread touches.
struct Loop {
  explicit Loop(Shared& shared) : shared(shared) {}

  /// One timer for all deadlines costs far less than setting one for each read and write.
  void keep_time();
  void adopt(Socket socket);
  void stop();

  Shared& shared;
  asio::io_context context{1};
  asio::steady_timer timer{context};
  std::unordered_set<std::shared_ptr<Connection>> connections;
  std::string date;
  bool is_stopping = false;
};

class Connection final : public EventStream, public std::enable_shared_from_this<Connection> {
 public:
  Connection(Loop& loop, Socket socket) : loop_(loop), socket_(std::move(socket)) {
    error_code ignored;
    std::ignore = socket_.set_option(tcp::no_delay(true), ignored);
    peer_ = socket_.remote_endpoint(ignored).address().to_string();
  }

  void start() {
    if (++loop_.shared.connections <= max_connections) {
      await_request();
    } else {
      refuse({"busy", fmt::format("{} connections are open already.", max_connections)});
    }
  }

  void check_deadline(Clock::time_point now) {
    if (now < deadline_) return;
    if (state_ == State::Reading) {
      refuse({"request_timeout", "The request took too long to arrive."});
    } else if (state_ == State::Streaming && sending_.empty()) {
      write(":\n\n");
    } else {
      close();
    }
  }

  /// Closes it, unless the client is still owed something.
  void close_if_idle() {
    if (state_ == State::Idle || (state_ == State::Streaming && jobs_ == 0 && sending_.empty())) close();
  }

  void send(std::string_view event, std::string_view data) override {
    on_loop([this, text = fmt::format("event: {}\ndata: {}\n\n", event, data)] { write(text); });
  }

  void post(UniqueFunction<void(const std::stop_token&)> job) override {
    on_loop([this, job = std::move(job)] mutable {
      on_worker(std::move(job), [this] {
        if (loop_.is_stopping) close_if_idle();
      });
    });
  }

 private:
  enum class State : std::uint8_t { Idle, Reading, Working, Responding, Streaming, Lingering, Closed };

  void enter(State state, Clock::duration patience) {
    state_ = state;
    deadline_ = Clock::now() + patience;
  }

  void await_request() {
    enter(State::Idle, loop_.shared.options.idle_timeout);
    parser_ = std::make_unique<Parser>();
    parser_->header_limit(max_header_bytes);
    parser_->body_limit(max_body_bytes);
    parse();
  }

  /// A read is also kept open while work is under way, to learn that the client has left.
  void read() {
    if (is_reading_ || received_.size() > max_body_bytes) return;
    is_reading_ = true;
    socket_.async_read_some(asio::buffer(block_), [this, self = shared_from_this()](error_code failure, auto size) {
      is_reading_ = false;
      if (failure) close();
      if (state_ == State::Closed) return;
      if (state_ != State::Streaming && state_ != State::Lingering) received_.append(block_.data(), size);
      state_ == State::Idle || state_ == State::Reading ? parse() : read();
    });
  }

  void parse() {
    if (state_ == State::Idle && !received_.empty()) enter(State::Reading, loop_.shared.options.request_timeout);
    const bool had_header = parser_->is_header_done();
    error_code failure;
    std::size_t used = 0;
    while (used < received_.size() && !failure && !parser_->is_done()) {
      used += parser_->put(asio::buffer(received_) + used, failure);
    }
    received_.erase(0, used);
    if (failure && failure != beast::error::need_more) {
      refuse(error_for(failure));
    } else if (parser_->is_done()) {
      dispatch();
    } else {
      const bool waits_to_be_asked = parser_->is_header_done() && parser_->get().contains(beast::field::expect);
      if (waits_to_be_asked && !had_header) write("HTTP/1.1 100 Continue\r\n\r\n");
      read();
    }
  }

  static Error error_for(error_code failure) {
    if (failure == beast::error::body_limit) {
      return {"request_too_large", fmt::format("The body is over {} MiB.", max_body_bytes >> 20)};
    }
    if (failure == beast::error::header_limit) {
      return {"headers_too_large", fmt::format("The headers are over {} KiB.", max_header_bytes >> 10)};
    }
    return {"bad_request", fmt::format("This is not HTTP/1.1: {}.", failure.message())};
  }

  void dispatch() {
    const auto& message = parser_->get();
    Request request{message.method_string(), message.target(), {}, message.body(), peer_};
    request.headers.reserve(16);
    for (const auto& field : message) request.headers.push_back({field.name_string(), field.value()});
    keeps_alive_ = message.keep_alive();
    wants_body_ = message.method() != beast::verb::head;

    Answer answer = loop_.shared.handler(request);
    std::visit([this](auto& given) { respond(std::move(given)); }, answer);
  }

  void respond(Deferred work) {
    state_ = State::Working;
    deadline_ = Clock::time_point::max();
    const auto response = std::make_shared<Response>();
    on_worker([response, work = std::move(work)](const std::stop_token& token) mutable { *response = work(token); },
              [this, response] {
                if (state_ == State::Working) respond(*response);
              });
    read();
  }

  void respond(Subscription subscription) {
    state_ = State::Streaming;
    keeps_alive_ = false;
    write(head_of(subscription.response) + "\r\n");
    on_close_ = std::move(subscription.on_close);
    subscription.on_open(shared_from_this());
    read();
  }

  void refuse(const Error& error) {
    keeps_alive_ = false;
    wants_body_ = true;
    respond(error_response(error));
  }

  void respond(const Response& response) {
    enter(State::Responding, loop_.shared.options.request_timeout);
    keeps_alive_ &= !loop_.is_stopping;
    std::string text = head_of(response);
    if (response.status != 204) add_header(text, "Content-Length", fmt::format_int(response.body.size()).c_str());
    write(std::move(text.append("\r\n").append(wants_body_ ? std::string_view(response.body) : "")));
  }

  /// With room for the body.
  std::string head_of(const Response& response) const {
    std::string head;
    head.reserve(response.body.size() + 300);
    head.append("HTTP/1.1 ").append(fmt::format_int(response.status).c_str()) += ' ';
    head.append(beast::obsolete_reason(beast::int_to_status(response.status))).append("\r\n");
    add_header(head, "Date", loop_.date);
    add_header(head, "Connection", keeps_alive_ ? "keep-alive" : "close");
    if (!response.content_type.empty()) add_header(head, "Content-Type", response.content_type);
    for (const auto& [name, value] : response.headers) add_header(head, name, value);
    return head;
  }

  void write(std::string text) {
    if (unsent_.size() > max_unsent_bytes) close();
    if (state_ == State::Closed) return;
    if (!sending_.empty()) {
      unsent_ += text;
      return;
    }
    if (state_ == State::Streaming) enter(state_, loop_.shared.options.request_timeout);
    sending_ = std::move(text);
    asio::async_write(socket_, asio::buffer(sending_), [this, self = shared_from_this()](error_code failure, auto) {
      std::string().swap(sending_);
      if (failure) close();
      if (state_ == State::Closed) return;
      unsent_.empty() ? after_writing() : write(std::exchange(unsent_, {}));
    });
  }

  void after_writing() {
    if (state_ == State::Streaming) enter(state_, heartbeat);
    if (state_ == State::Responding) keeps_alive_ ? await_request() : hang_up();
    if (loop_.is_stopping) close_if_idle();
  }

  /// Closing with bytes unread would reset the connection, and could take the response with it.
  void hang_up() {
    enter(State::Lingering, linger);
    error_code ignored;
    std::ignore = socket_.shutdown(Socket::shutdown_send, ignored);
    received_.clear();
    read();
  }

  void close() {
    if (std::exchange(state_, State::Closed) == State::Closed) return;
    error_code ignored;
    std::ignore = socket_.close(ignored);
    abandoned_.request_stop();
    if (on_close_) on_close_();
    --loop_.shared.connections;
    loop_.connections.erase(shared_from_this());
    if (loop_.is_stopping && loop_.connections.empty()) loop_.timer.cancel();
  }

  void on_loop(UniqueFunction<void()> action) {
    asio::post(loop_.context, [self = shared_from_this(), action = std::move(action)] mutable { action(); });
  }

  void on_worker(UniqueFunction<void(const std::stop_token&)> job, UniqueFunction<void()> then) {
    ++jobs_;
    loop_.shared.workers->post([this, self = shared_from_this(), work = asio::make_work_guard(loop_.context),
                                job = std::move(job), then = std::move(then)] mutable {
      job(abandoned_.get_token());
      on_loop([this, then = std::move(then)] mutable {
        --jobs_;
        then();
      });
    });
  }

  Loop& loop_;
  Socket socket_;
  std::string peer_;
  State state_ = State::Idle;
  Clock::time_point deadline_;
  std::unique_ptr<Parser> parser_;
  std::array<char, 4096> block_{};
  std::string received_;
  std::string sending_;
  std::string unsent_;
  bool is_reading_ = false;
  bool keeps_alive_ = false;
  bool wants_body_ = true;
  int jobs_ = 0;
  std::stop_source abandoned_;
  UniqueFunction<void()> on_close_;
};

void Loop::keep_time() {
  date =
      fmt::format("{:%a, %d %b %Y %T} GMT", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
  const Clock::time_point now = Clock::now();
  for (const auto& connection : std::vector(connections.begin(), connections.end())) connection->check_deadline(now);
  if (is_stopping && connections.empty()) return;
  timer.expires_after(tick);
  timer.async_wait([this](error_code) { keep_time(); });
}

void Loop::adopt(Socket socket) {
  (*connections.insert(std::make_shared<Connection>(*this, std::move(socket))).first)->start();
}

void Loop::stop() {
  is_stopping = true;
  for (const auto& connection : std::vector(connections.begin(), connections.end())) connection->close_if_idle();
  timer.cancel();
}

void allow_many_files() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::max<rlim_t>(files.rlim_cur, std::min<rlim_t>(files.rlim_max, 2 * max_connections));
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

class Listener::Sockets {
 public:
  explicit Sockets(const ListenerOptions& options) : shared{options} {
    allow_many_files();
    const unsigned threads = options.threads > 0 ? options.threads : std::thread::hardware_concurrency();
    while (loops_.size() < threads) loops_.emplace_back(shared);
    const auto found = tcp::resolver(first_.context).resolve(options.host, std::to_string(options.port));
    // Where a name has both, the IPv4 address is the one that every client tries.
    const auto v4 = std::ranges::find_if(found, [](const auto& entry) { return entry.endpoint().address().is_v4(); });
    acceptor_ = tcp::acceptor(first_.context, (v4 == found.end() ? found.begin() : v4)->endpoint());
    endpoint = acceptor_.local_endpoint();
  }

  void run() {
    signals_.async_wait([this](error_code, int) { stop(); });
    accept();
    std::vector<std::jthread> threads;
    threads.reserve(loops_.size());
    for (Loop& loop : loops_) {
      threads.emplace_back([&loop] {
        loop.keep_time();
        loop.context.run();
      });
    }
  }

  Shared shared;
  tcp::endpoint endpoint;

 private:
  void accept() {
    Loop& loop = loops_[accepted_++ % loops_.size()];
    acceptor_.async_accept(loop.context, [this, &loop](error_code failure, Socket socket) {
      if (!acceptor_.is_open()) return;
      if (failure) {
        accept_later();
        return;
      }
      asio::post(loop.context, [&loop, socket = std::move(socket)] mutable { loop.adopt(std::move(socket)); });
      accept();
    });
  }

  /// Out of file descriptors, most likely, which trying again at once would not mend.
  void accept_later() {
    pause_.expires_after(tick);
    pause_.async_wait([this](error_code) { accept(); });
  }

  void stop() {
    signals_.clear();
    acceptor_.close();
    for (Loop& loop : loops_) asio::post(loop.context, [&loop] { loop.stop(); });
  }

  std::deque<Loop> loops_;
  Loop& first_ = loops_.emplace_back(shared);
  tcp::acceptor acceptor_{first_.context};
  asio::steady_timer pause_{first_.context};
  asio::signal_set signals_{first_.context, SIGINT, SIGTERM};
  std::size_t accepted_ = 0;
};

Listener::Listener(const ListenerOptions& options) {
  try {
    sockets_ = std::make_unique<Sockets>(options);
  } catch (const boost::system::system_error& failure) {
    throw Error("cannot_listen",
                fmt::format("Can't listen on {} port {}: {}.", options.host, options.port, failure.code().message()),
                "Choose another --host or --port.");
  }
}

Listener::~Listener() = default;

bool Listener::is_loopback() const {
  return sockets_->endpoint.address().is_loopback();
}

int Listener::port() const {
  return sockets_->endpoint.port();
}

std::size_t Listener::open_connections() const {
  return sockets_->shared.connections;
}

void Listener::run(Handler handler, int workers) {
  sockets_->shared.handler = std::move(handler);
  sockets_->shared.workers = std::make_unique<Workers>(workers);
  sockets_->run();
  sockets_->shared.workers.reset();
}

}  // namespace steelyard::http
