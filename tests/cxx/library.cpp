// The standard library: containers, streams, virtual calls, and what they throw.
#include <algorithm>
#include <functional>
#include <iomanip>
#include <iostream>
#include <map>
#include <memory>
#include <numeric>
#include <sstream>
#include <thread>
#include <unordered_map>
#include <variant>
#include <vector>

struct Node {
    static inline int alive;
    Node() { alive++; }
    virtual ~Node() { alive--; }
    virtual double value(const std::map<std::string, double> &names) const = 0;
};
using Tree = std::unique_ptr<Node>;

struct Leaf : Node {
    std::variant<double, std::string> contents;
    template <class T> explicit Leaf(T given) : contents(std::move(given)) {}
    double value(const std::map<std::string, double> &names) const override {
        auto name = std::get_if<std::string>(&contents);
        return name ? names.at(*name) : std::get<double>(contents);
    }
};

struct Operation : Node {
    std::function<double(double, double)> apply;
    Tree left, right;
    double value(const std::map<std::string, double> &names) const override {
        return apply(left->value(names), right->value(names));
    }
};

static Tree parse(std::istream &words) {
    static const std::unordered_map<std::string, std::function<double(double, double)>> operations = {
        {"+", std::plus<>()},
        {"-", std::minus<>()},
        {"/", [](double x, double y) { return y == 0 ? throw std::domain_error("division by zero") : x / y; }},
    };
    std::string word;
    if (!(words >> word)) throw std::length_error("it ends too soon");
    if (auto found = operations.find(word); found != operations.end()) {
        auto node = std::make_unique<Operation>();
        node->apply = found->second;
        node->left = parse(words);
        node->right = parse(words);
        return node;
    }
    return std::isalpha(word[0]) ? std::make_unique<Leaf>(word) : std::make_unique<Leaf>(std::stod(word));
}

static void evaluate(const char *text) {
    std::istringstream words(text);
    std::cout << std::left << std::setw(20) << text;
    try {
        Tree tree = parse(words);
        std::cout << (dynamic_cast<Leaf *>(tree.get()) ? "leaf " : "tree ") << std::fixed << std::setprecision(3)
                  << tree->value({{"pi", 3.14159}, {"e", 2.71828}});
    } catch (const std::out_of_range &) {
        std::cout << "an unknown name";
    } catch (const std::exception &error) {
        std::cout << error.what();
    }
    std::cout << ", " << Node::alive << " nodes left\n";
}

// A copy that fails in the middle of a vector's growth must leave the vector as it was.
struct Fragile {
    static inline int copies_left = 20;
    std::string text;
    explicit Fragile(int number) : text(30, char('a' + number)) {}
    Fragile(const Fragile &other) : text(other.text) {
        if (--copies_left == 0) throw std::bad_alloc();
    }
};

thread_local std::vector<int> own_numbers;

int main() {
    for (auto text : {"+ 1 / pi 2", "e", "/ 1 - e e", "+ + 1 2", "+ 1 tau", "- 1 ?"}) evaluate(text);

    std::vector<Fragile> fragile;
    try {
        for (int number = 0; number < 26; number++) fragile.emplace_back(number);
    } catch (const std::bad_alloc &) {
        std::cout << fragile.size() << " remain, the last " << fragile.back().text << '\n';
    }

    auto shared = std::make_shared<long>(0);
    std::thread([shared] {
        own_numbers.resize(1000);
        std::iota(own_numbers.begin(), own_numbers.end(), -300);
        std::sort(own_numbers.begin(), own_numbers.end(), [](int x, int y) { return x * 37 % 1009 < y * 37 % 1009; });
        *shared = std::accumulate(own_numbers.begin(), own_numbers.end(), 0L);
    }).join();
    std::cout << std::hex << *shared << ' ' << own_numbers.size() << std::endl;
}
