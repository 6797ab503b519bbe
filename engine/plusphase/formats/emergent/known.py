"""The settings that are not converted, yet need no notice. `Known` explains the notation.

A setting without a value here is state, is a copy worked out from others, is only displayed, or
belongs to a mechanism whose switch is checked. At the values given, the original runs as we do.
"""

from plusphase.formats.emergent.specs import Known

_TIMERS = "*_time.* time_used.* threads.* pthread.* cuda.* *_timing NetTiming_List dmem_*"
_ON_SCREEN = """
    pos.* pos2d* pos_abs.* pos_rel.* win_pos.* views* view_params.* font_sizes.* lay_layout
    max_size.* max_disp_size* iconified icon_value brain_a* atlas_name voxel_fill_pct disp*
    ctrl_panel.* notes prjn_clr.* proj_points* scaled_* gp_spc*
"""
_MEASURED = """
    sse sum_sse avg_* cnt_err cur_* pct_cor pct_err norm_err *output_name maxda maxda_sum
    batch epoch group trial tick cycle ct_cycle time sample phase phase_no phase_max *_name
"""
_NETWORK = f"""{_TIMERS} {_ON_SCREEN} {_MEASURED}
    specs specs.* layers layers.* spec_tables* mon_data.* monitor.* flags auto_build re_init
    *_save_fmt n_cons n_units max_prjns *_type auto_load_file auto_load_wts=NO_AUTO_LOAD
    train_mode time_inc bp_to_inputs compute_prerr cnt_err_tol=0 sse_sqrt=0 sse_unit_avg=0
    stats.cnt_err_tol=0 stats.sse_sqrt=0 stats.sse_unit_avg=0 stats.cos_err stats.prerr
    on_errs off_errs cos_diff_* cos_err_lrn_thr=-1 lstats.cos_err_lrn_thr=-1 lstats.*_errs
    lstats.agg_unlearnable lstats.trg_max_act_crit lstats.wt_bal rel_netin.* send_pct* minus_cycles
    ext_rew* norew_val pv* trg_max_act trg_max_act_stopcrit=1 netin_mod=1 mid_minus_cycle=-1
    ti_mode=0 first_plus_dwt min_cycles_phase2 no_plus_test nothing_phase sequence_init send_delta
    dwt_norm_enabled net_misc.* deep.* lrn_trig.* ct_lrn_trig.* sravg_vals.* ct_fin_i.*
    times.wt_bal_int=10 times.[!wq]* start_stats n_updates
"""
NETWORK = Known(f"{_NETWORK} ct_sravg.* ct_sin_i.* ct_time.use=0 ct_time.[!u]*")
CT_NETWORK = Known(f"""{_NETWORK}
    ct_time.use=1 ct_time.inhib* ct_time.total_cycles ct_sravg.manual=0 ct_sravg.end=0|1
    ct_sravg.interval=1 ct_sravg.plus_s_only=0 ct_sravg.force_con=0 ct_sin_i.n_pi=2
""")
LAYER = Known(f"""{_ON_SCREEN} {_MEASURED}
    units units.* projections projections.* send_prjns* spec.* unit_spec.* act_geom.* flat_geom*
    *_geom_[nxy] virt_groups gp_unit_names_4d n_*_prjns dmem_dist dist.* ext_flag winner sum_act
    acts* act_max_avg adapt_* netin* i_thrs.* i_val.* un_g_i.* kwta.* margin_* hard_clamped
    stm_gain net_rescale phase_dif_ratio prv_phase da_updt dav td td_updt needs_wt_updt
    *avg_l_* sravg_* twod_vals*
""")
PROJECTION = Known(f"""{_ON_SCREEN}
    spec.* con_spec.* *_type projected direction dir_fixed recv_idx send_idx recv_n send_n
    avg_netin_* netin_avg netin_rel trg_netin_rel
""")
PROCESS = Known(f"""{_TIMERS} {_ON_SCREEN}
    type=C_CODE script_* network environment sub_proc* *_procs *_procs.* *_stats.* loop_stats
    final_stats logs* log_* cntr_items* step.* step_flag can_stop re_init rnd*_seed.* cur_event*
    event_list* *.val epoch trial.max tick.max phase phase_no.max time n_units *_nprocs
    mod.flag=1 mod.m=1 mod.off=0 netin_mod=1 order=SEQUENTIAL small_batch batch_n sequence_init
    first_plus_dwt min_cycles_phase2 no_plus_* no_bp_* bp_to_inputs bp_performed *_ticks
    send_delta start_stats n_updates trial_init=INIT_STATE between_phases=INIT_STATE
    deterministic=1 update_mode=SYNCHRONOUS
""")
PATTERN = Known("""
    to_layer layer_name layer_num pattern_type n_vals geom.* pos.* initial_val value_names*
    global_flags* noise.type=NONE noise.mean noise.var use_flags=USE_NO_FLAGS layer_flags=DEFAULT
""")
WRITER = Known("""
    net_target layer_name col_name chan_name offset.* quiet off=0 use_layer_type=1 ext_flags
    na_by_range=0 noise.type=NONE noise.mean noise.var
""")

_CONNECTIONS = """
    cur_lrate lrs_mult lrs_value=EPOCH|NO_LRS lrate_sched.* momentum_c wt_limits.sym_fm_top
    diff_scale_p=0 wt_scale_p.* wt_scale_init.init=0 wt_scale_init.abs wt_scale_init.rel
"""
_LEABRA_CONNECTIONS = f"""{_CONNECTIONS}
    ignore_unlearnable use_unlearnable wt_sig.dwt_norm=0 wt_scale.sem_extra=2
    wt_limits.type=MIN_MAX wt_limits.min=0 wt_limits.max=1 stable_mix.stable_pct=0
    stable_mix.learn_pct stable_mix.cos_diff_lrate=0
"""
_LEABRA_UNITS = """
    act_fun=NOISY_XX1 act_range.min=0 act_range.max=1 sse_tol spike.* spike_misc.* act.avg_dt
    act.avg_init act.i_thr=STD act.vm_mod_max act.rescale_ctxt act.old_gelin=0 act_lrn.*
    act_lrn_on=0 act_init.mean=0 act_init.var=0 act_init.type act_init.par v_m_init.var=0
    v_m_init.type v_m_init.par e_rev.a e_rev.h g_bar.a g_bar.h dt.integ=1 dt.midpoint=0
    dt.vm_eq_cyc=0 dt.cyc0_vm_eq=0 dt.vm_eq_dt dt.*_time opt_thresh.phase_dif=0
    opt_thresh.updt_wts noise_adapt.mode=FIXED_NOISE noise_adapt.k_pos_noise=0 noise_adapt.min_pct*
    noise_adapt.drop_thr noise_sched.* depress.on=0 depress.[!o]*
    maxda.val=INET_DA maxda.inet_scale=1
"""
_LEABRA_LAYERS = """
    updt.fm_hid updt.fm_prv updt.to_out=1 update_criteria=UC_TRIAL n_trials.* n_spec.*
    adapt_i.type=NONE adapt_i.[!t]* adapt_i.tol adapt_pt.use=0 adapt_pt.[!u]* clamp.d_gain=0
    clamp.max_plus=0 clamp.plus clamp.min_clamp clamp.minus_targ_gain=0 decay.phase2
    decay.clamp_phase2 inhib.min_i=0 inhib.comp_* inhib.gp_pt gp_i_pt inhib.act_gain inhib.net_gain
    inhib.avg_boost=0 inhib.avg_??_dt inhib.kink_gain inhib.low0=0 inhib.infl inhib.fbx=0
    inhib.fb_act_thr inhib.ff_pct inhib.fb_max_dt
    kwta.gp_i=0 kwta.gp_g kwta.diff_act_pct=0 kwta.act_pct kwta.avg_dt layer_link.link=0
    layer_link.g* ct_inhib_mod.use_sin=0 ct_inhib_mod.use_fin=0 ct_inhib_mod.manual_sravg=0
    ct_inhib_mod.*_i ct_inhib_mod.sravg_delay cos_diff_lrate.*
"""

CLASSIC_CONNECTIONS = Known(f"""{_LEABRA_CONNECTIONS}
    learn_rule=LEABRA_CHL inhib=0 lmix.err lmix.err_sb=1 xcal.* xcal_c.* xcalm.* fix_savg.fix=0
    fix_savg.savg fix_savg.div_gp_n=0 savg_cor.src=SLAYER_AVG_ACT|SLAYER_TRG_PCT
""")
CLASSIC_UNITS = Known(f"""{_LEABRA_UNITS}
    act.send_delta g_bar.e=1 g_bar.i=1 clamp_range.min=0 act_avg.* xcal.*
    opt_thresh.xcal_lrn phase_delta=0 phase_sharp.type=NONE phase_sharp.[!t]*
""")
CLASSIC_LAYERS = Known(f"""{_LEABRA_LAYERS}
    gp_kwta.diff_act_pct=0 gp_kwta.act_pct gp_kwta.pat_q gp_kwta.avg_dt
    inhib.gi inhib.ff inhib.fb inhib.ff0 inhib.dt
    inhib.self_fb inhib.prv_*_ff inhib.up_immed
""")
CLASSIC_BIASES = Known(f"""{_CONNECTIONS}
    rnd.mean=0 rnd.var=0 rnd.type wt_limits.type=NONE wt_limits.m* wt_limits.sym wt_scale.* wt_sig.*
    learn_rule inhib lmix.* savg_cor.* fix_savg.* xcal* stable_mix.* ignore_unlearnable
    use_unlearnable learn_qtr=Q4 dwt_no* dynlr.* momentum.* wt_bal.* margin.* rule.* feedback
    adapt_scale.* deep.* noise.* dwt_share.*
""")

CT_CONNECTIONS = Known(f"""{_LEABRA_CONNECTIONS}
    learn_rule inhib=0 lmix.* savg_cor.cor savg_cor.thresh xcal.thr_m_mix xcal.s_mix
    xcal.d_rev_ratio
""")
CT_UNITS = Known(f"""{_LEABRA_UNITS.replace("act.avg_init", "act.avg_init=0.15")}
    g_bar.e=1 g_bar.i=1 clamp_range.min=0 opt_thresh.xcal_lrn opt_thresh.learn=-1 act_avg.*_time
    act_avg.m_dt act_avg.s_dt act_avg.ss_dt act_avg.use_nd
""")
CT_LAYERS = Known(f"""{_LEABRA_LAYERS}
    gp_kwta.diff_act_pct=0 gp_kwta.act_pct gp_kwta.pat_q gp_kwta.avg_dt inhib.gi inhib.ff inhib.fb
    inhib.ff0 inhib.dt inhib.self_fb=0 inhib.prv_trl_ff=0 inhib.prv_phs_ff=0 inhib.up_immed=0
""")

MODERN_CONNECTIONS = Known(f"""{_LEABRA_CONNECTIONS}
    learn_qtr=Q4 dwt_noise=0 dwt_noise_p0 noise.* wt_scale.no_plus_net=0
    wt_sig.soft_bound=1 wt_sig.rugp_wt_sync=0 xcal.d_rev_ratio xcal.thr_p_min
    rule.errule rule.bcmrule rule.cp_gain margin.lrate_mod=0 margin.sign_dwt=0 margin.sign_l*
    margin.stable_lrate dynlr.dwt_norm=NO_NORM dynlr.moment=NO_MOMENT dynlr.[gslnx]* dynlr.m_*
    dwt_norm.level=SEND_CONS dwt_norm.norm_min=0.001 dwt_norm.stats dwt_norm.decay_dt*
    momentum.*_dt momentum.*_dt_c momentum.norm_min=0.001 wt_bal.act_gain=0 wt_bal.act_thr
    wt_bal.avg_updt=10 xcal.s_mult=1
""")
MODERN_UNITS = Known(f"""{_LEABRA_UNITS}
    act.gelin=1 act.avg_correct=1 act.vm_act_thr=0.01 act.gain_cor=0.1 act.gain_cor_range=10
    act.interp_range=0.01 act.sig_gain=3 act.sig_mult=0.33 act.sig_mult_pow=0.8 act.interp_val
    act.sig_gain_nvar act.sig_mult_eff act.sig_val_at_0 act_avg.*_dt act_avg.*_time act_avg.s_in_s
    act_avg.?u_lrn_s act_avg.m_in_m=1 act_avg.ml_in_m=0 act_avg.ml_tau act_avg.use_nd
    act_misc.act_max_hz act_misc.avg_dt act_misc.avg_init act_misc.avg_nd act_misc.rec_nd
    act_misc.avg_trace=0 act_misc.lambda act_misc.dif_avg=0 act_misc.net_gain=1 avg_l.dt
    avg_l.lrn_fact avg_l.lay_act_thr=0.01 avg_l.err_min=0.01 avg_l.act_thr avg_l_2.act_thr
    avg_l_2.err_min=0.01 avg_l_2.lay_act_thr=0.01 avg_l_mod.lay_mod_min=0.01 avg_l_mod.net_*
    deep_qtr deep_raw_qtr deep5b_qtr ti_ctxt_qtr deep_s.* deep_norm_2.* trc.* dropout.net_on=0
    dropout.net_p dropout.net_drop dt.fast_cyc=0 dt.vm_cyc=1 dt.*_dt dt.vm_dt_cyc dt.d_vm_max=100
    init.act=0 init.netin=0 opt_thresh.init_net_trls opt_thresh.learn=-1 vm_range.min=0
    vm_range.max=2 maxda.lay_avg_thr kna_adapt.*_dt kna_adapt.clamp=0 kna_adapt.max_*
    kna_misc.clamp=0 kna_misc.invert_nd=0 kna_misc.max_* kna_misc.no_targ
""")
MODERN_LAYERS = Known(f"""{_LEABRA_LAYERS}
    *_inhib.fb_dt avg_act.dt avg_act.adjust=1 avg_act.use_ext_act=0 cos_diff.avg_dt*
    cos_diff.avg_tau=100 cos_diff.lrate_mod=0 cos_diff.lrmod_* cos_diff.set_net_unlrn
    decay.cos_diff_avg_dt decay.cos_diff_avg_tau=100 lstats.cos_diff_avg_tau=100
    lstats.cos_diff_avg_dt lstats.*_thr lay_lrate=1 margin.* inhib_misc.self_dt inhib_misc.Ei_dyn=0
    inhib_misc.Ei_[gt]* inhib_misc.Ei_dt inhib_misc.fb_up_immed=0 inhib_misc.net_thr=0
    inhib_misc.thr_rel multi_gp_geom.* decay.phase=0
""")

BP_CONNECTIONS = Known(f"""{_CONNECTIONS}
    wt_updt act_lrate_incr wt_limits.type=NONE wt_limits.min wt_limits.max
""")
BP_UNITS = Known("""
    sig.gain=1 sig.off=0 act_range.min=0 act_range.max=1 sse_tol save_err gauss.* nlxx1.*
    noise_type=NO_NOISE noise.* soft_clamp=0 soft_clamp_gain teacher_force=0 store_states
    fast_hard_clamp_net updt_clamped_wts initial_act.par
""")

CS_CONNECTIONS = Known(_CONNECTIONS)
CS_UNITS = Known("sqrt_step sse_tol initial_act.par")

SO_CONNECTIONS = Known("avg_act_source wt_limits.sym*")
SO_UNITS = Known("act_range.min=0 act_range.max=1 sse_tol norm_const denom_const")

WIRING = Known("""
    init_wts=0 set_scale=0 init_wt_val add_rnd_* last_*_cmd
    trg_*_geom.* link_src.* rndm_seed.* same_seed share_cons=0 p_con=1 sym_self symmetric
    wts_type wt_range.* gauss_sig full_* gp_gauss.* gp_sig.* use_gp=0
""")
NOTHING = Known("")
