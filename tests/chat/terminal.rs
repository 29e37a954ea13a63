use super::{GET, SCRAP, stage};
use crate::support::{Editor, Reply, assert_has};

#[test]
fn one_shot_prints_the_answer_and_leaves_a_write_waiting_for_an_editor() {
    let (engine, model, home) = stage();
    model.say([Reply::calls(&[GET]), Reply::text("Here \u{1b}[2Jit is.")]);
    let output = home.pipe(&["chat", "--tool", "t"], "Find it.\n").exits(0);
    assert_eq!(output.out, "Here \\u001b[2Jit is.\n");
    assert_has(&output.err, "Harbor/GetBoat · harbor · ran unasked");

    model.say([Reply::calls(&[SCRAP]), Reply::text("Done.")]);
    let output = home.run(&["chat", "--tool", "t", "Scrap it."]).exits(1);
    assert_eq!(engine.calls().len(), 1);
    let editor = Editor::start(&home);
    let uri = editor.open(output.err.rsplit("Saved as ").next().unwrap().trim());
    editor.act(&uri, "boats/9", "Approve");
    editor.until(&uri, "Done.");
    assert_eq!(engine.calls().len(), 2);
    assert_has(&home.run(&["chat", "--tool", "u", "Hi."]).exits(2).err, "There is no tool set `u`");
}
