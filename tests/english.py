"""Reads a printed recipe as a person would: from its words alone, with no access to its trees."""

import math
import re

import twins
from graphchef.data.encoding import Relation

NAME = r"""'[^']*'|"[^"]*"|\w+"""
NAMES = rf"(?:\((?:(?:{NAME})(?:, | or )?)+\)|{NAME})"
AMOUNT = r"no|(?:at least |at most |exactly |\d+ to )?\d+"


def split(text, separator):
    """At each `separator` outside quotes and brackets."""
    parts, depth = [""], 0
    for token in re.findall(rf"""'[^']*'|"[^"]*"|{separator}|.""", text):
        depth += (token in "([") - (token in ")]")
        if depth == 0 and re.fullmatch(separator, token):
            parts.append("")
        else:
            parts[-1] += token
    return parts


def choices(text):
    is_bracketed = text.startswith("(")
    return [each.strip("'\"") for each in split(text[1:-1] if is_bracketed else text, ", | or ")]


def is_within(value, amount):
    *numbers, last = [int(each) for each in re.findall(r"\d+", amount)] or [0]
    low = 0 if amount.startswith("at most") else numbers[0] if numbers else last
    return low <= value <= (math.inf if amount.startswith("at least") else last)


class Reader:
    def __init__(self, graphs):
        self.graphs, self.members, self.codes, self.rules = graphs, {}, {}, {}
        self.columns = {column.name: column for column in graphs.columns}
        self.around = {}

    def read(self, text):
        """Fills `members` by each state's name and `codes` by its code, then `rules` by number."""
        everyone, instances = set(range(self.graphs.n_nodes)), twins.instance_nodes(self.graphs)
        for block in text.split("\n\n")[1:]:
            heading, body = block.split("\n", 1)
            entries = re.findall(
                rf"^  (rule \d+|(?:{NAME})(?: \(\w+\))?): (.*)  \[.*\]((?:\n    - .*)*)", body, re.M
            )
            layer, taken = {}, set()
            for label, first, others in entries:
                cases = others.split("\n    - ")[1:] or [first]
                if heading.startswith("Rules for "):
                    meeting = {
                        n for n, nodes in enumerate(instances) if self.holds(" and ".join(cases), nodes)
                    }
                    self.rules[int(label.split()[1])] = heading.removeprefix("Rules for "), meeting
                    continue
                nodes = everyone - taken
                if first != "otherwise":
                    cases = [case.removeprefix("otherwise, that is, ") for case in cases]
                    nodes = {n for n in everyone if any(self.holds(case, [n], heading) for case in cases)}
                taken |= nodes
                name = re.match(NAME, label)[0].strip("'\"")
                layer[re.sub(r" \(\d+ or more neighbours\)", "", name)] = nodes
                self.codes[re.findall(r"\b\d+[a-z]+\b", label)[-1]] = nodes
            self.members |= layer | self.codes
        return self

    def holds(self, text, nodes, heading=""):
        """Of a node as a list of one, or of a graph as the list of its nodes."""
        verb, results = "", []
        for phrase in split(text, " and "):
            if heading.startswith("Encoder"):
                results.append(self.of_features(phrase, nodes[0]))
                continue
            if found := re.match("(the graph |the molecule )?has |is |not |always|never", phrase):
                verb, phrase = found[0], phrase[found.end() :]
            results.append(self.of_states(verb, phrase, nodes))
        return all(results)

    def of_features(self, phrase, node):
        if phrase in ("always", "never"):
            return phrase == "always"
        if found := re.fullmatch(r"is (not )?(.*?)( \(or that is missing\))?", phrase):
            values = [self.columns[name].values[node] for name in choices(found[2])]
            return all(bool(found[3]) if math.isnan(each) else each != bool(found[1]) for each in values)
        name, rest = phrase.split(" is ", 1)
        column, value = self.columns[name], self.columns[name].values[node]
        if column.categories:
            is_listed = value >= 0 and column.categories[value] in choices(rest.removeprefix("not "))
            return is_listed != rest.startswith("not ")
        if math.isnan(value):
            return rest == "missing" or rest.endswith(" or missing")
        bounds = re.findall(r"(over|at most) (\S+)", rest)
        return rest != "missing" and all((value > float(end)) == (word == "over") for word, end in bounds)

    def of_states(self, verb, phrase, nodes):
        if verb in ("always", "never"):
            return verb == "always"
        if verb == "not ":
            return not self.holds(phrase[1:-1], nodes)
        if verb == "is ":
            return self.is_among(nodes[0], phrase.removeprefix("not ")) != phrase.startswith("not ")
        if found := re.fullmatch("(.*), or at least 2 if it is (.*)", phrase):
            least = f"least {1 + self.is_among(nodes[0], found[2])}"
            return self.of_states(verb, found[1].replace("least 1", least, 1), nodes)
        if found := re.fullmatch(rf"(in-|out-)?degree ({AMOUNT})", phrase):
            way = {"in-": "incoming ", "out-": "outgoing ", None: ""}[found[1]]
            return is_within(len(self.counted(f"{way}neighbours", nodes)), found[2])
        if found := re.fullmatch("(more|no more|as many) (.*)", phrase):
            first, second = split(found[2], " than | as ")
            if not re.search(r"(neighbours|nodes|atoms)( \(bond: \w+\))?$", first):
                first += " " + second.split()[-1]
            one, other = (len(self.counted(each, nodes)) for each in (first, second))
            return {"more": one > other, "no more": one <= other, "as many": one == other}[found[1]]
        amount, what = re.fullmatch(f"({AMOUNT}) (.*)", phrase).groups()
        return is_within(len(self.counted(what, nodes)), amount)

    def counted(self, what, nodes):
        pattern = rf"(?:(in)coming |(out)going )?(?:({NAMES}) )?(neighbour|node|atom)s?(?: \(bond: (\w+)\))?"
        inward, outward, names, noun, bond = re.fullmatch(pattern, what).groups()
        if noun == "neighbour":
            if (relation := Relation(inward or outward, bond)) not in self.around:
                self.around[relation] = twins.neighbours(self.graphs, relation)
            nodes = self.around[relation][nodes[0]]
        return {node for node in nodes if names is None or self.is_among(node, names)}

    def is_among(self, node, names):
        return any(node in self.members[name] for name in choices(names))
