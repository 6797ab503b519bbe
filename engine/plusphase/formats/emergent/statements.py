"""Reading one of emergent's programs: its variables, and whether it does anything unusual."""

import re
from collections.abc import Iterator

from plusphase.files.ta_dump import Node

# What the programs that came with emergent are made of. Anything else may change the results.
USUAL_STATEMENT = re.compile(
    r"Net\w+|\w+Loop|If\w*|Else\w*|Comment|Print\w+|ProgramCall(?:Var)?|AssignExpr|VarIncr|"
    r"LocalVars|ProgVars|WtInitPrompt|ResetDataRows|StopStepPoint|CodeBlock|FunctionCall|Function|"
    r"ReturnExpr|Switch|CaseBlock|MiscCall|BlankLineEl|OtherProgramVar|RegisterArgs|ProgVarFmArg"
)
USUAL_METHOD = re.compile(
    r"(?:TimeUsed\w*|RndSeed\w*|NetMonitor|LayerWriter|taString|String_Matrix|taThreadMgr)::\w+|"
    r"\w+::(?:CheckConfig|(?:Un)?Build|Init_(?:Weights|InputData|Epoch|Sequence)|Compute_\w+|"
    r"(?:Trial|Settle|Cycle|Quarter)_\w+|CycleRunMax|ResetData|SaveWeights|GetFileNameFmProject|"
    r"DMem_\w+|\w*Timing\w*|Cuda_\w+Report|Get(?:Val|UserData)\w*|Find(?:Leaf)?Name|SaveData(?:Log)?|"
    r"(?:De)?Iconify\w*|UpdtAfterNetMod|UpdateAfterEdit|SafeEl\w*|SaveAs|SetUserData)"
)
COUNTERS = ("train_mode", "batch", "epoch", "trial", "tick", "cycle", "trial_name")
USUAL_SCRIPT = re.compile(r"(?:if|else|network|phase_no|min_cycles\w*|return|[\W\d])*+")
FLEX = {
    "MasterTrain": r"ParamSet::(?:Activate|CopySavedToActive)|DataVarProg|\w+::SetCellsFromRow\w+",
    "StdGlobalsInit": r"DataVarProg|\w+::SetCellsFromRowLookup",
    "PlusPhaseStart": r"setting phase_no",
    "TrainStart": r"\w+::(?:LogLrateSched|LoadWeights)",
    "TrainEnd": r"Program::SetVar",
    "ConfigNetwork": r"\w+::(?:Un)?Lesion\w*|setting off",
    "ChooseNextEvent": r"\w+::(?:EnforceRows|InitValsToRowNo|ReadItem)|(?:DataProc|Random)Call",
    "ChooseRandomEvent": r"\w+::ReadItem|RandomCall",
}
"""What the LeabraFlex template's programs do besides. Their variables say if it takes effect."""


def variable(program: Node, name: str) -> Node:
    variables = program["args"].items() + program["vars"].items()
    return next((each for each in variables if each.name == name), Node())


def number_of(variable: Node, default: float = 0) -> float:
    kind = {"T_Real": "real_val", "T_Bool": "bool_val"}.get(variable.text("var_type"), "int_val")
    return variable.number(kind, default)


def code(owner: Node) -> Iterator[Node]:
    """The statements that are switched on, at any depth."""
    for key, block in owner.children.items():
        if str(key).endswith(("_code", "cases", "functions")):
            for statement in block.items():
                if "OFF" not in statement.flags("flags"):
                    yield statement
                    yield from code(statement)


def only_records(program: Node) -> bool:
    endings = ("SaveWeights", "Startup", "SaveLogFiles")
    return "Monitor" in program.name or program.name.endswith(endings)


def is_test(program: Node) -> bool:
    """Whether it always puts the network into its test mode."""
    return any(
        each.text("path") == "train_mode" and "TEST" in each.text("expr.expr")
        for each in program["prog_code"].items()
        if "OFF" not in each.flags("flags")
    )


def unusual(program: Node) -> list[str]:
    found = []
    for statement in code(program):
        method, path = statement.text("method"), statement.text("path")
        if statement.type in ("MethodCall", "MemberMethodCall"):
            found += [] if USUAL_METHOD.fullmatch(method) else [method]
        elif statement.type == "MemberAssign":
            found += [] if path in COUNTERS else [f"setting {path}"]
        elif statement.type in ("UserScript", "CssExpr"):
            script = statement.text("script.expr") or statement.text("expr.expr")
            found += [] if USUAL_SCRIPT.fullmatch(script) else ["a script"]
        elif not USUAL_STATEMENT.fullmatch(statement.type):
            found.append(statement.type)
    own = FLEX.get(program.name, "")
    return [each for each in dict.fromkeys(found) if not (own and re.fullmatch(own, each))]
