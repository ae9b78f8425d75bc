# What a filter of `holds` may use, and what keeps it from being true of nothing.

def only_document: if length == 1 then .[0] else error("\(length) JSON documents, not one") end;

# This allows for rounding only.
def near(x): (. - x | fabs) <= 1e-9 * (x | fabs);

# jq's own `all` is true of an empty list. Where an empty list is a right answer, say `none`.
def none(generator; condition): any(generator; condition) | not;
def all(generator; condition):
    [generator | [condition]]
    | if . == [] then error("all() of nothing") else none(.[]; . == [] or any(.[]; not)) end;
def all(condition): all(.[]; condition);
def all: all(.);

# jq orders any two values, so a missing figure (null) is less than every number. It turns a < b
# into _less(a; b), and so on, which lets these definitions refuse that.
def ordered(a; b):
    a as $a | b as $b
    | if ($a | type) == ($b | type) and none($a, $b; . == null or (type == "number" and isnan)) then [$a, $b]
      else error("\($a | tojson) and \($b | tojson) cannot be ordered") end;
def _less(a; b): ordered(a; b) | .[0] != .[1] and . == sort;
def _lesseq(a; b): ordered(a; b) | . == sort;
def _greater(a; b): _less(b; a);
def _greatereq(a; b): _lesseq(b; a);
