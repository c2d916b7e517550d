import { signIn } from "./session";
import { Form } from "./ui/form";
import { Input } from "./ui/inputs";
import { Problem } from "./ui/layout";
import { Code } from "./ui/text";

export function SignIn({ problem }: { problem: Error | null }) {
  return (
    <main class="sign-in">
      <div class="card stack">
        <h1 class="brand">
          <img src="/console/assets/icon.svg" alt="" /> Switchboard
        </h1>
        <Problem error={problem} />
        <p>On the server's machine, this command signs you in:</p>
        <Code command text="switchboard open" />
        <Form keep="sign-in" submit="Sign in" save={(fields) => signIn(fields.text("token"))}>
          <Input
            label="Or paste a token"
            name="token"
            type="password"
            autocomplete="off"
            required
            hint="The owner's is in owner.token in the data folder. This browser keeps a 7-day session, not the token."
          />
        </Form>
      </div>
    </main>
  );
}
