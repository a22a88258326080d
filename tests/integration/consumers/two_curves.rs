//! Two crates in one program, each on two threads.

fn main() {
    let threads = [alt_bn128::self_test, toy::self_test].repeat(2);
    let threads: Vec<_> = threads.into_iter().map(std::thread::spawn).collect();
    for thread in threads {
        println!("{}", thread.join().unwrap());
    }
}
