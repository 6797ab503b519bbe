"""Small files in the formats that are read, and the settings of the property tests."""

import io
import struct

from hypothesis import settings

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)

PDP_WEIGHTS = b"""#Layer In
#Unit
0
#Unit
0
#Layer Out
#Unit only
0.25
#Con_Group 0
0.5
0.75
"""
GO_WEIGHTS = b"""{"Network": "n", "Layers": [{"Layer": "In", "Paths": null}, {"Layer": "Out",
"Prjns": [{"From": "In", "Rs": [{"Ri": 0, "N": 2, "Si": [0, 1], "Wt": [0.5, 0.75]}]}]}]}"""


def tagged_weights(binary=False, scales=False, weights=(0.5, 0.75)):
    """Layers In (2 units) and Out (1 unit)."""

    def unit(index, bias, groups=b""):
        written = struct.pack("<f", bias) if binary else b"%g" % bias
        return b"<UgUn %d >\n<Un>\n%b\n%b</Un>\n</UgUn>\n" % (index, written, groups)

    if binary:
        scale = struct.pack("<f", 1) * scales
        rows = b"".join(struct.pack("<if", *each) + scale for each in enumerate(weights)) + b"\n"
    else:
        rows = b"".join(b"%d %g%b\n" % (*each, b" 1" * scales) for each in enumerate(weights))
    group = b"<Cg 0 Fm:In>\n<Cn 2>\n%b</Cn>\n</Cg>\n" % rows
    return (
        b"<Fmt %b>\n<Name n>\n<Epoch 3>\n" % (b"BINARY" if binary else b"TEXT")
        + b"<Lay In>\n<acts_m_avg 0.2>\n<Ug>\n%b</Ug>\n</Lay>\n" % (unit(0, 0) + unit(1, 0))
        + b"<Lay Out>\n<Ug>\n%b</Ug>\n</Lay>\n" % unit(0, 0.25, group)
    )


def workbook(rows):
    from openpyxl import Workbook

    book, content = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


DTBL = b"""// ta_Dump File v3.0
DataTable .projects[0].data[0] {
 name="t";
 data {
  String_Data @[0] { name="Name"; ar { name="ar"; [3] "a;\\"b\\"";;"c"; }; };
  float_Data @[1] { name="In"; ar { [2 1 3] 0;1;2;3;
4;5; }; };
 };
 row_indexes { [2] 2;0; };
};
"""

# In has two groups of 1 by 2 units. The spec Slow inherits all but lrate; its own hebb is stale.
PROJECT = b"""// ta_Dump File v2.0
LeabraProject .projects[0] {
 docs { taDoc @[0] { text="= Notes =
'''Bold''' <img src=\\"x.png\\"> [Run](run) <script>evil()</script>"; }; };
 data { DataTable @[0] { name="Pats"; data {
  String_Data @[0] { name="Name"; ar { [2] "first";"second"; }; };
  float_Data @[1] { name="In"; ar { [1 2 2 1 2] 1;1;0;0;0;0;1;1; }; };
  float_Data @[2] { name="Out"; ar { [2 1 2] 1;0;0;1; }; };
 }; }; };
 programs {
  Program @[0] { name="LeabraTrain";
   vars {
    ProgVar @[0] { name="max_epoch"; var_type=T_Int; int_val=12; };
    ProgVar @[1] { name="input_data"; object_val=.projects[0].data[0]$1$; };
   };
   prog_code { MethodCall @[0] { flags=; method=Network::Init_Weights; }; };
  };
 };
 networks { LeabraNetwork @[0] { name="Net"; cycle_max=50; wt_update=ON_LINE;
  specs {
   LeabraUnitSpec @[0] { sse_tol=0.5; act_fun=NOISY_XX1; act {thr=0.25: gain=100: };
    hyst {on=0: }; bias_spec {spec=NULL: }; };
   LeabraLayerSpec @[1] { inhib { type=KWTA_INHIB; kwta_pt=0.25; };
    kwta {k_from=USE_PCT: pct=0.5: }; };
   FullPrjnSpec @[2] { self_con=0; };
   LeabraConSpec @[3] { lrate=0.04; lmix {hebb=0.02: }; rnd {type=UNIFORM: mean=0.5: var=0.1: };
    children { LeabraConSpec @[0] { name="Slow"; unique{ lrate; }; lrate=0.001;
     lmix {hebb=0.9: }; }; }; };
  };
  layers {
   LeabraLayer @[0] { name="In"; layer_type=INPUT; un_geom {x=1: y=2: n=2: }; unit_groups=1;
    gp_geom {x=2: y=1: n=2: }; unit_spec {spec=.projects[0].networks[0].specs[0]$2$: };
    spec {spec=.projects[0].networks[0].specs[1]$3$: }; };
   LeabraLayer @[1] { name="Out"; layer_type=TARGET; pos {x=1: y=0: z=1: };
    un_geom {x=2: y=1: n=2: }; unit_spec {spec=$2$: }; spec {spec=$3$: };
    projections { LeabraPrjn @[0] { from=.projects[0].networks[0].layers[0]$4$;
     spec {spec=.projects[0].networks[0].specs[2]$5$: };
     con_spec {spec=.projects[0].networks[0].specs[3].children[0]$6$: }; }; };
    units { };
   };
  };
 }; };
};
"""
SAVED_UNITS = b"units { %b };" % b"".join(
    b"""LeabraUnit @[%d] { recv { LeabraRecvCons @[0] {
 prjn=.projects[0].networks[0].layers[1].projections[0]$7$; };
 { con_alloc = 4; units = {0; 1; 2; 3; }; wt = {0.1; 0.2; 0.3; 0.4; }; }; }; };"""
    % unit
    for unit in range(2)
)


def _event(place, source, target):
    return b"""Event @[%d] { name="e"; spec {spec=.projects[0].environments[0].event_specs[0]: };
 patterns { Pattern @[0] { value { %b }; }; Pattern @[1] { value { %b }; }; }; };""" % (
        place,
        source,
        target,
    )


# Leabra in PDP++ 3, with two groups of events.
PDP_PROJECT = b"""// ta_Dump File v1.0
Project .projects[0] {
 specs {
  LeabraUnitSpec @[0] { act_fun=NOISY_XX1; act {thr=0.25: gain=600: }; };
  LeabraLayerSpec @[1] { kwta {k_from=USE_K: k=1: }; compute_i=KWTA_AVG_INHIB; i_kwta_pt=0.6; };
  FullPrjnSpec @[2] { self_con=false; };
  LeabraConSpec @[3] { lrate=0.02; rnd {type=UNIFORM: mean=0.5: var=0.25: }; };
 };
 networks { Network @[0] { layers {
  LeabraLayer @[0] { name="In"; n_units=2; geom {x=2: y=1: z=1: };
   unit_spec {spec=.projects[0].specs[0]$1$: }; spec {spec=.projects[0].specs[1]$2$: }; };
  LeabraLayer @[1] { name="Out"; n_units=2; geom {x=2: y=1: z=1: }; pos {x=0: y=0: z=1: };
   unit_spec {spec=$1$: }; spec {spec=$2$: };
   projections { Projection @[0] { from=.projects[0].networks[0].layers[0];
    spec {spec=.projects[0].specs[2]: }; con_spec {spec=.projects[0].specs[3]: }; }; }; };
 }; }; };
 environments { Environment @[0] { name="Strings";
  event_specs { EventSpec @[0] { patterns {
   PatternSpec @[0] { type=INPUT; to_layer=FIRST; };
   PatternSpec @[1] { type=TARGET; to_layer=LAST; };
  }; }; };
  events { Event_MGroup @.gp[0] { %b %b }; Event_MGroup @.gp[1] { %b }; };
 }; };
 processes {
  TrainProcess @[0] { epoch {max=9: }; sub_proc=.projects[0].processes[1]; };
  SequenceEpoch @[1] { order=PERMUTED; wt_update=ON_LINE; sub_proc=.projects[0].processes[2]; };
  SequenceProcess @[2] { order=SEQUENTIAL; sub_proc=.projects[0].processes[3]; };
  LeabraSettle @[3] { cycle {max=45: }; min_cycles=15; };
 };
};
""" % (_event(0, b"1;0;", b"0;1;"), _event(1, b"0;1;", b"1;0;"), _event(0, b"1;1;", b"0;1;"))
