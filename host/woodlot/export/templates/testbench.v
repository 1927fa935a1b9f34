// Loads model.hex into woodlot_core, sends it the codes in samples.hex, and compares what comes
// back with answers.hex, which the golden model wrote. It runs twice: for labels alone, then with
// scores. Both ends pause at random. It prints PASS, or fails with $fatal. In this folder:
//
//   iverilog -g2012 -o testbench testbench.v woodlot_core.v && vvp testbench
//   or: verilator --binary -Wno-fatal -Wno-lint testbench.v woodlot_core.v && obj_dir/Vtestbench
`timescale 1ns / 1ps

module testbench;
    localparam MODEL_WORDS = {{model_words}};
    localparam SAMPLES = {{samples}};
    localparam INPUTS = {{inputs}};
    localparam OUTPUTS = {{outputs}};
    // Cycles without an answer after which the core counts as stuck.
    localparam PATIENCE = 10000 + 100 * MODEL_WORDS;

    reg [63:0] model[0:MODEL_WORDS-1];
    reg [15:0] codes[0:SAMPLES*INPUTS-1];
    // For each sample: its label, then its scores.
    reg [63:0] answers[0:SAMPLES*(1+OUTPUTS)-1];
    initial begin
        $readmemh("model.hex", model);
        $readmemh("samples.hex", codes);
        $readmemh("answers.hex", answers);
    end

    reg aclk = 0;
    always #5 aclk = !aclk;

    integer cycle = 0, quiet = 0, words_sent = 0, codes_sent = 0, answered = 0, beat = 0;
    reg offering = 0, answer_ready = 0;
    wire aresetn = cycle > 3;
    wire model_valid = aresetn && words_sent < MODEL_WORDS;
    wire sample_valid = aresetn && offering && codes_sent < 2 * SAMPLES * INPUTS;
    wire model_ready, sample_ready, answer_valid, answer_last;
    wire [63:0] answer;

    woodlot_core core (
        .aclk(aclk),
        .aresetn(aresetn),
        .want_scores(codes_sent >= SAMPLES * INPUTS),
        .loaded(),
        .s_axis_model_tdata(model[words_sent%MODEL_WORDS]),
        .s_axis_model_tlast(words_sent == MODEL_WORDS - 1),
        .s_axis_model_tvalid(model_valid),
        .s_axis_model_tready(model_ready),
        .s_axis_sample_tdata(codes[codes_sent%(SAMPLES*INPUTS)]),
        .s_axis_sample_tlast(codes_sent % INPUTS == INPUTS - 1),
        .s_axis_sample_tvalid(sample_valid),
        .s_axis_sample_tready(sample_ready),
        .m_axis_answer_tdata(answer),
        .m_axis_answer_tlast(answer_last),
        .m_axis_answer_tvalid(answer_valid),
        .m_axis_answer_tready(answer_ready)
    );

    wire [63:0] expected = answers[answered%SAMPLES*(1+OUTPUTS)+beat];
    wire expected_last = answered < SAMPLES || beat == OUTPUTS;

    always @(posedge aclk) begin
        cycle <= cycle + 1;
        quiet <= quiet + 1;
        answer_ready <= $random % 4 != 0;
        if (!sample_valid || sample_ready) offering <= $random % 4 != 0;

        if (model_valid && model_ready) words_sent <= words_sent + 1;
        if (sample_valid && sample_ready) codes_sent <= codes_sent + 1;
        if (aresetn && answer_valid && answer_ready) begin
            if (answer !== expected || answer_last !== expected_last)
                $fatal(1, "FAIL: sample %0d, beat %0d: got %h, expected %h",
                       answered % SAMPLES, beat, answer, expected);
            quiet <= 0;
            beat <= answer_last ? 0 : beat + 1;
            answered <= answered + answer_last;
        end

        if (quiet > PATIENCE) $fatal(1, "FAIL: no answer after %0d of them", answered);
        if (answered == 2 * SAMPLES) begin
            $display("PASS: %0d samples, labels and scores, in %0d cycles", SAMPLES, cycle);
            $finish;
        end
    end
endmodule
